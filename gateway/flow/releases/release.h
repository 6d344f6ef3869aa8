/* release.h: letting a job's files out, and calling them back. */
#pragma once

#include "flow/tasks/task.h"

/* The one way to JOB_RELEASED. It reads the job's verdict again, and refuses unless that is a pass,
 * matches its digest, and has the approvals that it asks for. `approvals` is an array or NULL,
 * and goes into the receipt. A job that rests on something recalled is rejected instead. */
MUST_USE bool release_create(struct db *db, const struct task *task, const char *id,
                             json_t *approvals, struct error *err);

/* Rejects an undecided job if it rests on something that stands recalled. */
MUST_USE bool reject_if_recalled(struct db *db, const char *job, bool *is_rejected,
                                 struct error *err);

/* Revokes the job's release, if it has one that stands. This checks nobody's access. */
MUST_USE bool release_stop(struct db *db, const char *job, const char *actor, const char *reason,
                           struct error *err);

/* ERROR_INVALID unless a person's reason for an act is fit for the audit log. */
MUST_USE bool reason_check(const char *reason, struct error *err);

/* For the task's requester and the tenant's owners. It also closes the task, as task_shut does.
 * `*out` is {id, job, revoked_at}. */
MUST_USE bool release_revoke(struct db *db, const struct principal *caller, const char *id,
                             const char *reason, json_t **out, struct error *err);

/* {id, revoked_at, revoked_reason}, or NULL if the job has none. This checks nobody's access. */
MUST_USE bool release_of_job(struct db *db, const char *job, json_t **out, struct error *err);

/* {id} of the tenant's job that `id` names, as a job, a release or a link; or NULL. */
MUST_USE bool job_behind(struct db *db, const char *tenant, const char *id, json_t **out,
                         struct error *err);
