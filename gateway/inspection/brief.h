/* brief.h: holding a requester's brief to a policy. common/policy/brief.h says what one is. */
#pragma once

#include "inspection/call.h"

/* The brief among the members of `order`, fit for brief_apply; NULL if it is empty. A value that
 * its parameter does not allow is ERROR_INVALID. */
MUST_USE bool brief_accept(const struct inspector *inspector, const struct policy *policy,
                           const json_t *order, json_t **out, struct error *err);

/* Accepts it and applies it. */
MUST_USE bool brief_adopt(const struct inspector *inspector, struct policy *policy,
                          const json_t *order, struct error *err);
