/* outbox.h: noting a change of state that people should hear of. flow/notify/ tells them. */
#pragma once

#include "state/jobs/job.h"

/* In the transaction that makes the change, so that neither is committed without the other. A job
 * that comes back to a state before anyone was told is noted once. */
MUST_USE bool outbox_note(struct db *db, const char *job, enum job_state state, struct error *err);
