/* policy_brief.h: what a policy comes to, published or not: templates/policy-brief.html. */
#pragma once

#include "common/policy/policy.h"

/* `defaults` are the terms of new uploads. NULL if memory is short. */
json_t *policy_brief(const struct policy *policy, const json_t *defaults);
