/* order.h: making a task.
 *
 * The inputs are staged here, once, so that a fault in an export reaches the person who can fix it
 * and never costs the agent an attempt. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

#define ORDER_KEYS "profile", "policy", "inputs", "from"
#define ORDER_BRIEF_KEYS "title", "question", "parameters"

/* `order` has those keys, and `recipients`, who are by default the requester alone. `from` names
 * an earlier task of theirs, which gives whatever is left out. `*out` is task_describe's, with
 * `agent_token`, `agent_token_expires_at`, `agent_sees` and the staging's `notices`. After
 * ERROR_BAD_INPUT it is {findings}. */
MUST_USE bool task_create(struct gateway *gateway, const struct principal *requester, json_t *order,
                          json_t **out, struct error *err);

/* Stages the inputs of {profile, inputs}, and makes no task. `*out` is {agent_sees, notices,
 * tables}, or as above. `tables` has each input that the requester may read: {name, columns, count,
 * first_rows, sums}. */
MUST_USE bool task_preview(struct gateway *gateway, const struct principal *requester,
                           json_t *order, json_t **out, struct error *err);
