/* serve.h: the broker's one operation: answering a job's calls until the gateway hangs up.
 *
 * The job is hostile, and so may the upstream be. The arguments are the profile's `broker` section
 * and, except in a rehearsal, the `upstream`. `body` is a scratch file. On `control`, for each
 * connection that the job makes:
 *
 *     gateway --{}, with the connection-->  broker
 *     gateway <--{call}--------------------  broker     only for a call that is well formed
 *     gateway --{outcome}---------------->  broker     "ok" once it is counted and audited
 *     gateway <--{outcome}-----------------  broker
 *     gateway --{outcome}---------------->  broker     "ok" once a failure is audited */
#pragma once

#include "common/confine/worker.h"

operation_fn broker_serve;
