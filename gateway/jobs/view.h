/* view.h: a job, cut to what the caller may see.
 *
 * A caller who is not cleared for the job gets states, fixed codes and the names of checks: nothing
 * that the job could have written. Time is a channel too, so such a caller sees each event only
 * from the next whole step of the profile's clock, and with that step as its time. */
#pragma once

#include "auth/principal.h"
#include "core/gateway.h"

/* Waits up to `wait_ms` for the job, as the caller sees it, to be no longer busy. */
MUST_USE bool job_view(struct gateway *gateway, const struct principal *caller, const char *id,
                       int64_t wait_ms, json_t **out, struct error *err);
