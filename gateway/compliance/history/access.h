/* access.h: who may read the records of a job.
 *
 * File names, digests and people's reasons have the job's classification, so whoever is not cleared
 * for it learns only that something was done, when and by whom. */
#pragma once

#include "flow/access.h"

/* A job's records, opened for one caller. It starts zeroed. The text borrows from `row`. */
struct job_record {
    const char *job;
    const char *release; /* or NULL */
    struct task task;
    json_t *row; /* {job, task, state, code, created_at, release, revoked_at, revoked_reason} */
};

#define AUTO_JOB_RECORD AUTO(job_record_free)
void job_record_free(struct job_record *job_record);

/* `id` is a job's or a release's. `readers` says who may: ROLE_AUDITOR, ROLE_OWNER, ROLE_REQUESTER
 * for the task's own, and ROLE_REVIEWER for its recipients. For anyone else, and anyone not
 * cleared, it is ERROR_NOT_FOUND. */
MUST_USE bool job_record_open(struct store *store, const struct principal *caller, const char *id,
                              unsigned readers, struct job_record *out, struct error *err);

/* Replaces each row's "task" with "access": the task's "classification" now, which an owner may
 * have raised since, and what the two functions below need. An event that names an upload goes by
 * that input's classification, and any other row gets one only to guard its reason. */
MUST_USE bool rows_add_access(struct db *db, const struct principal *caller, json_t *rows,
                              struct error *err);

bool is_above_clearance(const json_t *row);

/* The member of an event's details that a job filled in, if the caller may not read that job's
 * rows; or a reason that reason_withhold would take; or NULL. `row` has the event's "type". */
const char *detail_withheld(const json_t *row);

/* The "reason" for a recall or a hold may quote any report that rests on what the member `subject`
 * names. These replace it, in one row or in each, unless the caller is cleared for them all. */
MUST_USE bool reason_withhold(struct db *db, const struct principal *caller, json_t *row,
                              const char *subject, struct error *err);
MUST_USE bool reasons_withhold(struct db *db, const struct principal *caller, json_t *rows,
                               const char *subject, struct error *err);
