/* self.h: what the server and the signer give up, for good, once they have started.
 *
 * Unlike a worker, each stays the user that it is, in the host's namespaces. */
#pragma once

#include "common/confine/allowlist.h"
#include "common/confine/landlock.h"

/* No new privileges, no capability outside `keep` (a mask of 1 << CAP_*), no core dump or debugger,
 * no path outside the ruleset, and no system call outside the two lists (allowlist.h).
 *
 * Landlock binds the calling thread and those that it starts, so this fails if there is another. */
MUST_USE bool confine_self(int ruleset, uint32_t keep, const char *const *calls,
                           const struct call_condition *conditions, struct error *err);
