/* work.h: taking one claimed job as far as it can go.
 *
 * Each step is committed before the next begins, and picks up from the job's row, so work that was
 * cut off anywhere can be claimed again. */
#pragma once

#include <stdatomic.h>

#include "backends/backend.h"
#include "flow/lifecycle/state.h"
#include "flow/tasks/task.h"

struct work {
    struct gateway *gateway;
    struct id job, claim;
    int64_t began;      /* monotonic */
    struct job claimed; /* its record as it was then */
    enum job_state state;
    bool is_cancelled;              /* this and the state are as of its last transaction */
    _Atomic int64_t checking_since; /* monotonic. Zero while stopping it would lose something */
    struct inspector inspector;
    struct suspect suspect;
    bool is_at_fault; /* this try failed on the job's own data */
    struct task task;
    struct staging staging;
    struct assignment assignment;
    const struct backend *backend;
    struct instance instance; /* the caller's: it outlives the work while it holds outputs */
    bool is_disposed;         /* the backend has cleared away what the job ran in */
    struct snapshot snapshot;
};

/* Frees all but the instance. */
void work_free(struct work *work);

/* The caller sets gateway, job, claim, began, instance and assignment.cancel. A true result leaves
 * the job unclaimed. */
MUST_USE bool work_on(struct work *work, struct error *err);
