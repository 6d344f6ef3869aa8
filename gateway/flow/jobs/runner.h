/* runner.h: the threads that claim due jobs from the database and work on them. */
#pragma once

#include "state/node/gateway.h"

struct runner;

/* Frees the claims that this node's last run left behind, so the caller must be the only service on
 * this state folder. `*out` needs runner_stop whatever the result. */
MUST_USE bool runner_start(struct gateway *gateway, struct runner **out, struct error *err);

/* Takes no more jobs, gives those under way `grace_ms` to finish, and then cancels them. Checks
 * that take more than a moment are stopped, and left for the next node. */
void runner_stop(struct runner *runner, int64_t grace_ms);
