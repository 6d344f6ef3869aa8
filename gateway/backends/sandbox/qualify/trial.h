/* trial.h: what `doctor` and `qualify` try, in the place where jobs run.
 *
 * A service has a cgroup, mounts and a filter that a shell has not, and no user can join them. So a
 * command hands its trial to the running service, on a socket that is named for the state folder.
 * Anyone can bind or reach such a name: each end believes only the folder's owner, and root. */
#pragma once

#include "state/node/gateway.h"

#define TRIAL_CGROUPS "cgroups" /* gives {found} */
#define TRIAL_RUNTIME "runtime" /* of a runtime's name; gives {found} */
#define TRIAL_PROFILE "profile" /* of NAME[@VERSION]; gives {name, digest, evidence} */

/* Runs it in the service if one is running in another cgroup, and otherwise in this process. */
MUST_USE bool trial_run(const struct gateway *gateway, const char *kind, const char *subject,
                        json_t **out, struct error *err);

/* For the service. `*listener` does not block, and needs closing whatever the result. */
MUST_USE bool trial_listen(const char *state, int *listener, struct error *err);

/* Runs the one trial that `caller` asks for. It ends early if `cancel` becomes readable. */
MUST_USE bool trial_answer(const struct gateway *gateway, int caller, int cancel,
                           struct error *err);
