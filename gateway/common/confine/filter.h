/* filter.h: the system calls that a worker may make. Any other one kills it. */
#pragma once

#include "common/confine/confine.h"

/* libseccomp's level for a binary search. The kernel runs a new filter once for every call that
 * exists, which for a plain list is most of the cost of starting a worker. */
enum { FILTER_AS_TREE = 2 };

/* Compiles to BPF, which is slow enough to be worth doing once, in the template. */
MUST_USE bool filter_compile(const struct confinement *confinement, struct buffer *program,
                             struct error *err);
MUST_USE bool filter_apply(struct slice program, struct error *err);
