/* root.h: the file system that a worker sees. */
#pragma once

#include "common/confine/confine.h"

/* Swaps the root for an empty, read-only one that holds only what `confinement` grants. The host's
 * mounts are detached, not hidden. */
MUST_USE bool root_enter_empty(const struct confinement *confinement, uint64_t tmp_bytes,
                               struct error *err);
