/* job.h: following a job from the command line. */
#pragma once

#include "cli/remote.h"

/* clang-format off */
#define OPTION_WAIT {"wait", NULL, "wait for the outcome: exit 0 released or held, 1 rejected, 3 quarantined", 0}
/* clang-format on */

/* Prints the job. With --wait, that is once it has settled, and `*code` says how. */
MUST_USE bool job_follow(const struct arguments *args, const char *id, enum exit_code *code,
                         struct error *err);
