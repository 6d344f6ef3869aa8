/* plan.h: the question that an agent brings to a policy with `plans: true`.
 *
 * A plan is untrusted. It may hold only the keys that such a policy must leave out, and the two
 * together are an ordinary fixed policy. So a plan can change nothing that the owner wrote. */
#pragma once

#include "common/policy/policy.h"

#define PLAN_MAX_BYTES (256 * KIB)

/* Fills in the policy's `takes_plans` and `plan_digest`. */
MUST_USE bool plan_terms_parse(struct node root, struct policy *policy, struct error *err);

/* `policy` with `plan` in it, which is known from then on by `digest`. A plan that is forbidden or
 * wrong is ERROR_INVALID, at its place in `plan`. `*out` must start zeroed, and needs policy_free
 * whatever the result. */
MUST_USE bool plan_merge(const struct policy *policy, struct document *plan, const char *digest,
                         struct policy *out, struct error *err);
