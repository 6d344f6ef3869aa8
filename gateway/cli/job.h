/* job.h: submitting and showing a job from the command line. */
#pragma once

#include "cli/remote.h"
#include "common/base/names.h"

/* clang-format off */
#define OPTION_WAIT {"wait", NULL, "wait for the outcome: exit 0 released or held, 1 rejected, 3 quarantined", 0}
/* clang-format on */

/* Makes a call that admits a job, and prints the job. With --wait, that is once it has settled, and
 * `*code` says how. */
MUST_USE bool job_submit(const struct arguments *args, const struct api_call *call,
                         enum exit_code *code, struct error *err);

/* {code}, from a Python file. */
MUST_USE bool job_order_from_file(const char *path, json_t **order, struct error *err);

/* The reply's stdout and stderr, each line marked as the job's. */
void job_print_logs(const json_t *reply);
