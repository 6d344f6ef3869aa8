/* rehearse.h: running an agent's code as a job would run, but on made-up inputs.
 *
 * The sandbox, budgets and checks are the real ones. No real input is opened and no upstream is
 * called, so the agent gets everything back. Nothing is rendered, stored or released.
 *
 * A rehearsal can time itself finely, and could so listen to a job that loads the same host. Unless
 * the agent is cleared, a task therefore never has both under way. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* `order` is {plan, code, files}. Returns when the rehearsal is over. Every error is fit for the
 * agent. */
MUST_USE bool rehearse(struct gateway *gateway, const struct principal *agent, const char *task_id,
                       json_t *order, json_t **out, struct error *err);
