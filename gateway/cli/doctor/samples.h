/* samples.h: taking a sample through every worker, each under its usual confinement. */
#pragma once

#include "common/base/buffer.h"

/* The error names the first worker that failed. */
MUST_USE bool samples_run(struct error *err);

/* Counts the installed programs that samples_run, or another check of `doctor`, tries. Fails with
 * the name of one that none does. */
MUST_USE bool samples_cover_installed(size_t *count, struct error *err);
