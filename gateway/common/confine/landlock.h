/* landlock.h: which paths a worker may open, whatever descriptors it holds. */
#pragma once

#include "common/confine/confine.h"

/* Denies every path but what `confinement` grants, and what is beneath `folder` unless that is
 * -1. */
MUST_USE bool landlock_apply(const struct confinement *confinement, int folder, struct error *err);
