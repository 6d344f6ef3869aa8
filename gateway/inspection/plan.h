/* plan.h: from a plan as its agent sent it to the fixed policy that the job is held to.
 *
 * Nothing here opens an input, so every error is fit for the agent to read. */
#pragma once

#include "inspection/reading.h"

/* Reads the plan in a worker, puts it into `*policy`, and has its SQL and patterns compiled. A plan
 * that is forbidden or wrong is ERROR_INVALID. `*plan` is its stored form, which its digest
 * covers. */
MUST_USE bool plan_accept(const struct inspector *inspector, struct sent_text sent,
                          struct policy *policy, json_t **plan, struct error *err);

/* Puts a stored plan into `*policy`. It does nothing for NULL. */
MUST_USE bool plan_apply(struct policy *policy, json_t *plan, struct error *err);
