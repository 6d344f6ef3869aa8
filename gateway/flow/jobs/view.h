/* view.h: a job, cut to what the caller may see.
 *
 * A caller who is not cleared for the job gets states, fixed codes and the names of checks, at the
 * pace of visibility.h: nothing that the job could have written. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* Waits up to `wait_ms` for the job, as the caller sees it, to be no longer busy. `*out` is {id,
 * task, attempt, state, code, advice, waiting, events, findings, untrusted}, where `waiting` is
 * null or {for, reason}. A cleared caller also gets {reason, producer, cpu_ms, verdict, release}
 * and the findings in full, which is audited if there are any. */
MUST_USE bool job_view(struct gateway *gateway, const struct principal *caller, const char *id,
                       int64_t wait_ms, json_t **out, struct error *err);
