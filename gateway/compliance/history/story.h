/* story.h: all that is recorded of one job, from its task to its disposal. */
#pragma once

#include "compliance/history/access.h"
#include "state/node/gateway.h"

/* The job record's row, with {facts, files, receipt, links, holds, retention, events, more_events}.
 * The facts come from the receipt if it verifies, and `receipt.status` says whether it does. */
MUST_USE bool story_tell(const struct gateway *gateway, const struct principal *caller,
                         const struct job_record *job_record, json_t **out, struct error *err);
