/* state.h: the one state machine. Nothing else changes a job's state. */
#pragma once

#include "state/jobs/job.h"

enum job_event {
    EVENT_ADMITTED,
    EVENT_STARTED,
    EVENT_STOPPED,
    EVENT_QUARANTINED,
    EVENT_RESUMED,
    EVENT_INSPECTED,
    EVENT_HELD,
    EVENT_REJECTED,
    EVENT_RELEASED,
    EVENT_DISPOSED,
};

struct job_change {
    enum job_event event;
    const char *actor;         /* NULL for the gateway itself */
    const char *code, *reason; /* why the job is in its new state; both may be NULL */
    json_t *details;           /* borrowed, for the audit event; may be NULL */
};

/* Moves the job on and writes its audit event, in the caller's transaction. An event that its state
 * does not allow is ERROR_CONFLICT, as is the admission of a job whose input or policy is recalled
 * or gone. */
MUST_USE bool job_advance(struct db *db, const char *job, const struct job_change *change,
                          struct error *err);
