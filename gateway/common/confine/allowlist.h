/* allowlist.h: a seccomp program for a sandbox that applies it by itself, as bubblewrap does. */
#pragma once

#include "common/base/json.h"

/* The call is allowed when its first argument, under the mask, has the value. */
struct call_condition {
    const char *name;
    uint32_t mask, value;
};

/* `names` is an array of the calls that are always allowed, and `conditions` ends with a NULL name.
 * Any other call fails with ENOSYS. `*fd` holds the BPF, and is at its start. */
MUST_USE bool allowlist_compile(const json_t *names, const struct call_condition *conditions,
                                int *fd, struct error *err);
