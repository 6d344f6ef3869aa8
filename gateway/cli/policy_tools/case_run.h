/* case_run.h: one case, put through the same inspection as a job. */
#pragma once

#include "cli/policy_tools/cases.h"
#include "inspection/inspect.h"

/* It starts with only `inspector` and `policy` set, and needs case_run_free whatever happens. */
struct case_run {
    const struct inspector *inspector;
    const struct policy *policy; /* becomes `planned`, if the case has a plan */
    struct policy planned;
    json_t *refusal; /* why its plan was refused, as findings */
    struct staging staging;
    struct snapshot snapshot;
    struct inspection inspection;
    enum expectation result;
    json_t *findings; /* borrowed from the above */
};

#define AUTO_CASE_RUN AUTO(case_run_free)
void case_run_free(struct case_run *case_run);

/* An inspection that cannot finish is ERROR_UNAVAILABLE: it proves nothing either way. */
MUST_USE bool case_run_start(struct case_run *case_run, const struct policy_case *subject,
                             struct error *err);

/* The same for another snapshot, against the inputs that case_run_start staged. */
MUST_USE bool case_run_inspect(const struct case_run *case_run, const struct snapshot *snapshot,
                               struct inspection *out, enum expectation *result, struct error *err);

/* Says how the result differs from what the case expects. Appends nothing if it does not. */
void case_run_compare(const struct case_run *case_run, const struct policy_case *subject,
                      struct buffer *out);
