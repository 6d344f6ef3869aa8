/* sample_inputs.h: a policy's made-up exports, staged as real ones are. */
#pragma once

#include "flow/jobs/record.h"
#include "inspection/stage.h"

/* `*out` must start zeroed. `*is_exact` is false if some value breaks a constraint of its field. */
MUST_USE bool sample_inputs_stage(const struct inspector *inspector, const struct policy *policy,
                                  struct staging *out, bool *is_exact, struct error *err);

/* {inputs: {name: csv}, inputs_meet_constraints}, for the task's agent or requester. */
MUST_USE job_reader sample_inputs_read;
