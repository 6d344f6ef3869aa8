/* status.h: the word that people are given for where a job or a task stands.
 *
 * A state says what the state machine may do next, and so stays "released" after a revocation. A
 * status says what is so now. Pages and commands show nothing else, and replies carry it as
 * "status", beside "state". Nothing is decided from it, and nothing here checks anybody's access.
 */
#pragma once

#include "flow/jobs/visibility.h"

struct job_status {
    const char *name;
    const char *state;   /* that every such job is in, or NULL */
    const char *meaning; /* a sentence */
};
extern const struct job_status job_statuses[]; /* ends with a zeroed one */

/* In any capitals. NULL if there is none. */
const struct job_status *job_status_find(const char *name);

/* Puts "status" into the object `out`. */
MUST_USE bool job_add_status(struct db *db, const char *job, json_t *out, struct error *err);

/* The same, for someone who sees the job only by its profile's clock. */
MUST_USE bool job_add_visible_status(struct db *db, const char *job, const struct viewer *viewer,
                                     const struct visible_job *visible, json_t *out,
                                     struct error *err);

/* "status" is "open" only if the agent could submit a job now. Otherwise it is "closed", "expired",
 * "used up" or "blocked", and the last comes with a sentence in "blocked_by". */
MUST_USE bool task_add_status(struct db *db, const struct task *task, json_t *out,
                              struct error *err);
