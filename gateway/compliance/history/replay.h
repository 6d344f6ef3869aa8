/* replay.h: inspecting a past job's snapshot again, from the inputs as they were uploaded.
 *
 * What it is compared with comes from the job's verified receipt, not from the database's rows. A
 * replay changes no job, and its result names checks and quotes no finding. One that cannot be made
 * because data is gone, or never was, is ERROR_GONE. */
#pragma once

#include "compliance/history/access.h"
#include "state/node/gateway.h"

/* Under the job's own policy. `*out` is {job, confirmed, recorded, replayed, differences,
 * not_compared}. */
MUST_USE bool replay_pinned(const struct gateway *gateway, const struct job_record *job_record,
                            json_t **out, struct error *err);

/* Under a draft. `*out` is {job, changed, recorded, replayed}. Each of the last two is {verdict,
 * approvals_needed, failed_checks}; the verdict is "inputs_refused" if no task could be made, and
 * "plan_refused" if the job would not be admitted. */
MUST_USE bool replay_draft(const struct gateway *gateway, const struct job_record *job_record,
                           const struct policy *draft, json_t **out, struct error *err);
