/* admit.h: taking an agent's job. A job can change nothing that its task fixed. */
#pragma once

#include "auth/principal.h"
#include "core/gateway.h"

/* `order` is {code} or {pull}, and may repeat the task's {profile, inputs}. Every error is fit for
 * the agent to read. */
MUST_USE bool job_admit(struct gateway *gateway, const struct principal *agent, const char *task_id,
                        json_t *order, struct id *job, struct error *err);
