/* cases.h: the test cases that an owner keeps beside a policy.
 *
 *     cases/POLICY/INPUT.csv         an input for every case that has none of its own
 *     cases/POLICY/CASE/INPUT.csv    with any extension
 *     cases/POLICY/CASE/out/         the job's files, if it has any to write
 *     cases/POLICY/CASE/plan.yaml    for a policy that takes plans
 *     cases/POLICY/CASE/case.yaml    its parameters, and what should happen; without it, a pass */
#pragma once

#include "common/policy/policy.h"

enum expectation { EXPECT_PASS, EXPECT_HOLD, EXPECT_FAIL, EXPECT_BAD_INPUT, EXPECT_BAD_PLAN };
extern const char *const expectation_names[]; /* ends with NULL */

struct policy_case {
    const char *name;
    const char *outputs, *plan;            /* paths, or NULL */
    const char *inputs[POLICY_MAX_INPUTS]; /* paths, in the order of the policy's inputs */
    const char *brief;                     /* {parameters} as JSON, or NULL */
    enum expectation expect;
    const char *rule, *message; /* that one finding must name and contain; or NULL */
};

/* It starts zeroed. */
struct cases {
    struct policy_case *all; /* by name */
    size_t count;
    struct arena arena;
};

#define AUTO_CASES AUTO(cases_free)
void cases_free(struct cases *cases);

/* With a NULL `folder`, they are in cases/NAME beside NAME.yaml. To find none is ERROR_INVALID. */
MUST_USE bool cases_load(const char *policy_path, const char *folder, const struct policy *policy,
                         struct cases *out, struct error *err);
