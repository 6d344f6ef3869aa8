/* trial.h: one case, put through the same inspection as a job. */
#pragma once

#include "cli/policy_tools/cases.h"
#include "inspection/inspect.h"

/* It starts with only `inspector` and `policy` set, and needs trial_free whatever happens. */
struct trial {
    const struct inspector *inspector;
    const struct policy *policy;
    struct staging staging;
    struct snapshot snapshot;
    struct inspection inspection;
    enum expectation result;
    json_t *findings; /* borrowed from the above */
};

#define AUTO_TRIAL AUTO(trial_free)
void trial_free(struct trial *trial);

/* An inspection that cannot finish is ERROR_UNAVAILABLE: it proves nothing either way. */
MUST_USE bool trial_run(struct trial *trial, const struct policy_case *subject, struct error *err);

/* The same for another snapshot, against the inputs that trial_run staged. */
MUST_USE bool trial_inspect(const struct trial *trial, const struct snapshot *snapshot,
                            struct inspection *out, enum expectation *result, struct error *err);

/* Says how the result differs from what the case expects. Appends nothing if it does not. */
void trial_compare(const struct trial *trial, const struct policy_case *subject,
                   struct buffer *out);
