/* contract.h: what an agent needs to know to do its task.
 *
 * It is made from the policy, the profile and the task's allowance, and never from an input: not
 * its name, size or digest, nor what staging noticed in it. The policy's patterns for sensitive
 * data and its recipients are left out too. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* For the task's agent and its requester. */
MUST_USE bool contract_read(struct gateway *gateway, const struct principal *caller, const char *id,
                            json_t **out, struct error *err);
