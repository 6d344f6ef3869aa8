/* visibility.h: how much of a job a caller may know, and from when.
 *
 * A job chooses when it ends, so time is a channel. A caller who is not cleared for the job sees
 * each event only from the next whole step of the profile's clock, and with that step as its time.
 * Whatever such a caller is told about a job, a refusal too, must follow from a struct visible_job.
 */
#pragma once

#include "flow/lifecycle/state.h"
#include "flow/tasks/task.h"

struct viewer {
    bool is_cleared; /* as may_read_rows has it */
    int64_t step;    /* of the clock that it sees */
};

struct viewer viewer_agent(const struct task *task);
struct viewer viewer_of(const struct task *task, const struct principal *caller);

/* When something that happened at `at` comes into view. */
int64_t viewer_time(const struct viewer *viewer, int64_t at);

/* Loads the job's task into `*task`. A caller who is neither its agent, its requester nor someone
 * with access to its inputs gets ERROR_NOT_FOUND. */
MUST_USE bool viewer_identify(struct db *db, const struct principal *caller, const char *job,
                              struct task *task, struct viewer *out, struct error *err);

/* A job as a viewer sees it now. It starts zeroed. */
struct visible_job {
    json_t *events; /* [{type, at}] */
    enum job_state state;
    int64_t started_at, stopped_at; /* each zero until it is in view */
    int64_t next_change;            /* when a hidden event comes into view, or zero */
};

#define AUTO_VISIBLE_JOB AUTO(visible_job_free)
void visible_job_free(struct visible_job *visible);

MUST_USE bool visible_job_read(struct db *db, const struct viewer *viewer, const char *job,
                               struct visible_job *out, struct error *err);

/* For many jobs in one query: fills the object `out` with the events of each of the task's jobs
 * after attempt `after`, under its id. visible_job_of takes one job's. */
MUST_USE bool events_of_jobs(struct db *db, const char *task, int64_t after, json_t *out,
                             struct error *err);
MUST_USE bool visible_job_of(const struct viewer *viewer, const json_t *rows,
                             struct visible_job *out, struct error *err);
