/* view.h: a job, cut to what the caller may see.
 *
 * A caller who is not cleared for the job gets states, fixed codes and the names of checks, at the
 * pace of visibility.h: nothing that the job could have written. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* `*out` is {id, task, attempt, state, code, advice, waiting, events, findings, untrusted}, where
 * `waiting` is null or {for, reason}. A cleared caller also gets {reason, producer, cpu_ms,
 * verdict, release} and the findings in full, which is audited if there are any.
 *
 * With `look_again_at`, a job that the caller sees to be busy gives NULL instead, and the monotonic
 * time at which that may have changed even with no news of the job. */
MUST_USE bool job_view(struct gateway *gateway, const struct principal *caller, const char *id,
                       int64_t *look_again_at, json_t **out, struct error *err);
