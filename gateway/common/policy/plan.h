/* plan.h: the question that an agent brings to a policy with `plans: true`.
 *
 * A plan is untrusted. It may hold only the keys that such a policy must leave out, and the two
 * together are an ordinary fixed policy. So a plan can change nothing that the owner wrote. */
#pragma once

#include "common/policy/policy.h"

#define PLAN_MAX_BYTES (256 * KIB)
#define PLAN_SHOWN_MAX_BYTES (32 * PLAN_MAX_BYTES)

extern const char *const plan_keys[]; /* ends with NULL */

/* `policy` with `plan` in it, which is known from then on by `digest`. A plan that is forbidden or
 * wrong is ERROR_INVALID, at its place in `plan`. `*out` must start zeroed, and needs policy_free
 * whatever the result. */
MUST_USE bool plan_merge(const struct policy *policy, struct document *plan, const char *digest,
                         struct policy *out, struct error *err);

/* Whether some input is not aggregateOnly. */
bool policy_shows_rows(const struct policy *policy);

/* Whether the policy has a plan whose tables or rules may have read a row of an input. Totals of an
 * aggregateOnly input do not count. */
bool plan_queries_rows(const struct policy *policy);

/* A stored plan in full, as a person reads one, with controls spelt out. Nothing for NULL. */
void plan_write_out(const json_t *plan, struct buffer *out);
