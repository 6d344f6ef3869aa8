/* job.h: submitting and showing a job from the command line. */
#pragma once

#include "cli/remote.h"
#include "common/base/names.h"

/* clang-format off */
#define OPTION_WAIT {"wait", NULL, "wait for the outcome: exit 0 released or held, 1 rejected, 3 quarantined", 0}
#define OPTION_PLAN {"plan", "FILE", "the question, for a policy with plans: true", 0}
/* clang-format on */

/* Makes a call that admits a job, and prints the job. With --wait, that is once it has settled, and
 * `*code` says how. */
MUST_USE bool job_submit(const struct arguments *args, const struct api_call *call,
                         enum exit_code *code, struct error *err);

/* {plan, code}, from --plan and from the Python file that follows the task. */
MUST_USE bool job_order_from_files(const struct arguments *args, json_t **order, struct error *err);

/* Adds --plan, if it was given. */
MUST_USE bool job_add_plan(const struct arguments *args, json_t *order, struct error *err);

/* Each line is marked as the plan's. It prints nothing for NULL. */
void print_plan(const json_t *plan);

/* The reply's stdout and stderr, each line marked as the job's. */
void job_print_logs(const json_t *reply);
