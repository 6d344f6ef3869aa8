/* roles.h: what a policy's keys and rules do with each input column.
 *
 * Columns are told by name, across all inputs: two inputs that share a name get the same values
 * there, so that they join, whether a rule of ours or the owner's SQL does it. */
#pragma once

#include "common/policy/policy.h"

/* A column takes the last of these that applies. */
enum column_role { COLUMN_PLAIN, COLUMN_CONTRIBUTOR, COLUMN_GROUP, COLUMN_KEY_PART, COLUMN_KEY };

struct roles {
    json_t *by_name;
    json_t *tolerances;  /* by name, in the smallest unit */
    uint64_t group_size; /* the largest minimumGroupSize */
};

/* `*out` needs roles_free whatever the result. */
MUST_USE bool roles_find(const struct policy *policy, struct roles *out, struct error *err);
void roles_free(struct roles *roles);

/* Whether no rule is left without an answer if this input's key appears twice. */
bool key_may_repeat(const struct policy *policy, const struct input *input);
