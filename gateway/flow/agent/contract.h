/* contract.h: what an agent needs to know to do its task.
 *
 * It is made from the policy, the profile and the task's allowance. Of an input's file it has
 * only what `inputs: any` declares, headings and types: not its name, size, digest or any cell. The
 * policy's patterns for sensitive data and its recipients are left out too. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* For the task's agent and its requester. */
MUST_USE bool contract_read(struct gateway *gateway, const struct principal *caller, const char *id,
                            json_t **out, struct error *err);

/* All that it says of the inputs. */
json_t *contract_inputs(const struct policy *policy);
