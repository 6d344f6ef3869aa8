/* cancel.h: calling a job off.
 *
 * A job that is marked is never released. The runner that holds it kills it, and rejects it. */
#pragma once

#include "flow/lifecycle/state.h"
#include "state/node/gateway.h"
#include "state/users/principal.h"

/* An owner or an admin may cancel a job that they may not follow. It may be repeated. A job that
 * the caller can see to have ended otherwise is ERROR_CONFLICT; one that ended within this step of
 * the caller's clock succeeds, and stays as it ended. */
MUST_USE bool job_cancel(struct gateway *gateway, const struct principal *caller, const char *id,
                         bool *may_follow, struct error *err);
