/* mount.h: showing a file or folder of the host inside a new root. Paths are the operator's. */
#pragma once

#include "common/base/path.h"

/* A detached copy of the mounts at `path`, which outlasts whatever covers it later; or -1. */
int mount_detach(const char *path);

/* Adds MOUNT_ATTR_ `flags` to every mount beneath `path`, which is empty for `at` itself. */
MUST_USE bool mount_restrict(int at, const char *path, uint64_t flags);

/* Mounts such a copy at `target`, which is made with any missing parent. Sets errno. */
MUST_USE bool mount_attach(int tree, struct path target);

/* The kernel gives a user namespace no new /proc while any part of the host's is covered. */
#define PROC_IS_MASKED "parts of /proc are masked here, as a container's are by default"
