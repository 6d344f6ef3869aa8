/* call_off.h: making sure that a job, or every job of a task, is never released. */
#pragma once

#include "flow/lifecycle/state.h"
#include "flow/tasks/task.h"

#define CODE_CANCELLED "cancelled"
#define CANCELLED_REASON "it was cancelled"

static inline bool job_has_ended(enum job_state state)
{
    return state == JOB_REJECTED || state == JOB_RELEASED;
}

/* Marks an undecided job, and applies `rejection` if that needs no runner. This checks nobody's
 * access. */
MUST_USE bool job_call_off(struct db *db, const struct job *job, const struct job_change *rejection,
                           struct error *err);

/* Stops the agent's token and calls off every undecided job, so that nothing more is released.
 * Releases stand. It may be repeated, and checks nobody's access. */
MUST_USE bool task_shut(struct db *db, const struct task *task, const char *actor,
                        struct error *err);
