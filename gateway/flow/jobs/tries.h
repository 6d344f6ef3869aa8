/* tries.h: how often, and for how long, a pull is tried. The count is in the job's row, so it holds
 * across restarts and nodes. */
#pragma once

#include "flow/jobs/work.h"

/* Counts a try, or rejects the instance if there are none left. */
MUST_USE bool try_begin(struct work *work, struct error *err);

/* After a try that failed with `cause`: rejects the instance, unless it is to be tried again. */
MUST_USE bool try_end(struct work *work, const struct error *cause, struct error *err);
