/* landlock.h: which paths a process may open, whatever descriptors it holds. */
#pragma once

#include "common/confine/confine.h"

/* What may be done with a file, or beneath a folder. None runs a program, or makes a link or a
 * device. */
enum path_access {
    PATH_READ,
    PATH_WRITE, /* making, writing, listing and removing, but reading no file */
    PATH_OWN,   /* both, and moving a file to another such folder */
};

/* A ruleset that denies every path. */
MUST_USE bool landlock_begin(int *ruleset, struct error *err);
/* A path that is not there gets no rule. */
MUST_USE bool landlock_allow(int ruleset, const char *path, enum path_access access,
                             struct error *err);
MUST_USE bool landlock_enforce(int ruleset, struct error *err);

/* Whether this kernel lets a confined process move or link a file to another folder. */
bool landlock_can_move(void);

/* For a worker: denies every path but what `confinement` grants, and what is beneath `folder`
 * unless that is -1. */
MUST_USE bool landlock_apply(const struct confinement *confinement, int folder, struct error *err);
