/* state.h: the one state machine. Nothing else changes a job's state. */
#pragma once

#include "state/store/db.h"

enum job_state {
    JOB_ADMITTED,
    JOB_RUNNING,
    JOB_INSPECTING,
    JOB_QUARANTINED,
    JOB_HELD,
    JOB_REJECTED,
    JOB_RELEASED,
};
extern const char *const job_state_names[]; /* ends with NULL */

/* A word that is not a state counts as JOB_REJECTED. */
enum job_state job_state_of(const char *name);

/* Whether the job is on its way, with nothing to wait for but the gateway. */
static inline bool job_state_is_busy(enum job_state state)
{
    return state <= JOB_INSPECTING;
}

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
 * or gone. Ring the gateway's wakeup after the commit. */
MUST_USE bool job_advance(struct db *db, const char *job, const struct job_change *change,
                          struct error *err);
