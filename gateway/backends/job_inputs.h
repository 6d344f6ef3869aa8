/* job_inputs.h: the files that a job's code finds under /inputs.
 *
 * They are the staged inputs, but for those that are aggregateOnly, the task's parameters, and each
 * computed table that needs nothing from the code. */
#pragma once

#include "backends/backend.h"
#include "backends/sandbox/run.h"

#define CODE_TABLE_FAILED "table_failed"

enum { JOB_MAX_COMPUTED = RUN_MAX_INPUTS - POLICY_MAX_INPUTS };

/* It starts zeroed, and needs job_inputs_free whatever happens. */
struct job_inputs {
    struct named_fd files[RUN_MAX_INPUTS + 1];
    char names[RUN_MAX_INPUTS][NAME_MAX_BYTES + sizeof ".csv"];
    size_t count, borrowed; /* the first `borrowed` are the staging's */
};

void job_inputs_free(struct job_inputs *inputs);

/* ERROR_INVALID, for the agent to read, if the policy computes more than code can be given. */
MUST_USE bool job_inputs_check(const struct policy *policy, struct error *err);

/* Rejects `instance` if a table cannot be computed. */
MUST_USE bool job_inputs_make(const struct assignment *job, struct job_inputs *out,
                              struct instance *instance, struct error *err);
