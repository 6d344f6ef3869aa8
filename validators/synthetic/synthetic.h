/* synthetic.h: exports for a rehearsal, made from a policy and nothing else.
 *
 * Nothing here can reach a real input, so whatever code does with these may be shown to an agent.
 * One policy always gives the same exports. docs/agents/agents.md says what they hold. */
#pragma once

#include "common/policy/policy.h"

/* Every row ends in a cell with this text, which no field reads. It has the row kept as data, even
 * if it looks like a total or a note. */
#define ROW_MARK "made up"

/* The policy that stages the exports: the same columns, read from plain UTF-8 CSV. Unless it
 * `is_strict`, it drops the constraints on values, for the few that no made-up value meets.
 * `*out` must start zeroed. */
MUST_USE bool synthetic_policy(const struct policy *policy, bool is_strict, struct policy *out,
                               struct error *err);

/* An array with the CSV text of each input, in the order of the policy's. Exports that would take
 * too much time or memory are ERROR_CONFLICT. */
MUST_USE bool synthetic_exports(const struct policy *policy, json_t **out, struct error *err);
