#include "compliance/retention/dispose.h"

#include "common/base/clock.h"
#include "compliance/retention/blobs.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/releases/release.h"
#include "state/audit/audit.h"
#include "state/jobs/job.h"
#include "state/store/blob.h"

/* Each of these lets go of one part, and gives the blobs that it named, as [{digest}]. */

static bool drop_input(struct db *db, const struct disposal *disposal, json_t **blobs,
                       struct error *err)
{
    const char *input = disposal->subject.id;

    return db_all(db, blobs, err,
                  "SELECT digest FROM inputs WHERE id = $1"
                  " UNION SELECT rows_blob FROM task_inputs WHERE input = $1"
                  " UNION SELECT csv_blob FROM task_inputs WHERE input = $1",
                  input) &&
           db_run(db, err, "UPDATE inputs SET settings_json = NULL WHERE id = $1", input) &&
           db_run(db, err, "UPDATE task_inputs SET settings_json = NULL WHERE input = $1", input) &&
           db_run(db, err,
                  "UPDATE task_inputs SET notices_json = '[]' WHERE (task, name) IN"
                  " (SELECT task, name FROM task_inputs WHERE input = $1)",
                  input);
}

static bool drop_snapshot(struct db *db, const struct disposal *disposal, json_t **blobs,
                          struct error *err)
{
    const char *job = disposal->subject.id;

    return db_all(db, blobs, err,
                  "SELECT snapshot_blob AS digest FROM jobs WHERE id = $1"
                  " UNION SELECT tables_blob FROM jobs WHERE id = $1"
                  " UNION SELECT blob FROM report_indexes WHERE job = $1"
                  " UNION SELECT blob FROM uploads WHERE job = $1",
                  job) &&
           db_run(db, err, "DELETE FROM uploads WHERE job = $1", job) &&
           db_run(db, err, "DELETE FROM report_indexes WHERE job = $1", job) &&
           job_drop(db, job, JOB_SNAPSHOT, err);
}

static bool drop_logs(struct db *db, const struct disposal *disposal, json_t **blobs,
                      struct error *err)
{
    const char *job = disposal->subject.id;

    return db_all(db, blobs, err,
                  "SELECT stdout_blob AS digest FROM jobs WHERE id = $1"
                  " UNION SELECT stderr_blob FROM jobs WHERE id = $1",
                  job) &&
           job_drop(db, job, JOB_LOGS, err);
}

/* The checked rows are the report in another form. */
static bool drop_reports(struct db *db, const struct disposal *disposal, json_t **blobs,
                         struct error *err)
{
    const char *job = disposal->subject.id;
    AUTO_JSON json_t *reports = NULL;

    return db_all(db, &reports, err,
                  "SELECT name AS digest FROM job_dependencies WHERE job = $1 AND kind = $2", job,
                  DEPENDENCY_REPORT) &&
           db_all(db, blobs, err,
                  "SELECT tables_blob AS digest FROM jobs WHERE id = $1"
                  " UNION SELECT blob FROM report_indexes WHERE job = $1",
                  job) &&
           (json_array_extend(*blobs, reports) == 0 || fail_memory(err)) &&
           db_run(db, err, "DELETE FROM report_indexes WHERE job = $1", job) &&
           dependencies_note_disposal(db, job, reports, err) &&
           job_drop(db, job, JOB_TABLES, err) &&
           release_stop(db, job, disposal->actor, "its files were disposed of", err);
}

static const struct part {
    const char *name;
    bool is_of_job;
    bool (*drop)(struct db *db, const struct disposal *disposal, json_t **blobs, struct error *err);
} parts[] = {
    {"input", false, drop_input},
    {"snapshot", true, drop_snapshot},
    {"logs", true, drop_logs},
    {"reports", true, drop_reports},
};

/* The event does not say which blobs were spared: that would tell of other tenants' files. */
static bool remove_unneeded(struct db *db, const json_t *blobs, struct error *err)
{
    for (size_t i = 0; i < json_array_size(blobs); i++) {
        const char *digest = json_get_text(json_array_get(blobs, i), "digest");

        if (digest && !blob_let_go(db, digest, err))
            return false;
    }
    return true;
}

static bool dispose_of_part(struct db *db, const struct disposal *disposal, const struct part *part,
                            struct error *err)
{
    const struct subject *subject = &disposal->subject;
    AUTO_JSON json_t *marked = NULL;
    AUTO_JSON json_t *blobs = NULL;

    if (!db_one(db, &marked, err,
                "INSERT INTO disposals (subject, part, tenant, disposed_at) VALUES ($1, $2, $3, $4)"
                " ON CONFLICT (subject, part) DO UPDATE SET disposed_at = excluded.disposed_at"
                " WHERE disposals.disposed_at IS NULL RETURNING part",
                subject->id, part->name, subject->tenant, clock_now()))
        return false;
    return !marked ||
           (part->drop(db, disposal, &blobs, err) && remove_unneeded(db, blobs, err) &&
            subject_record(db, subject, "data-disposed", disposal->actor,
                           json_pack("{ss ss}", "part", part->name, "reason", disposal->reason),
                           err));
}

static bool check_free(struct db *db, const char *subject, struct error *err)
{
    AUTO_JSON json_t *holds = NULL;
    AUTO_JSON json_t *in_use = NULL;

    if (!holds_covering(db, subject, &holds, err) ||
        !db_one(db, &in_use, err, "SELECT 1 AS yes WHERE" SUBJECT_IN_USE("$1"), subject))
        return false;
    if (json_array_size(holds))
        return fail_as(err, ERROR_CONFLICT, "it is under the legal hold %s",
                       json_get_text(json_array_get(holds, 0), "id"));
    return !in_use || fail_as(err, ERROR_CONFLICT,
                              "a job that is not yet released or rejected needs it. Wait for that "
                              "job, or cancel it");
}

bool dispose(struct db *db, const struct disposal *disposal, struct error *err)
{
    bool is_known = false;

    if (!reason_check(disposal->reason, err) || !check_free(db, disposal->subject.id, err))
        return false;
    for (const struct part *part = parts; part < parts + COUNT(parts); part++) {
        if (part->is_of_job != disposal->subject.is_job ||
            (disposal->part && strcmp(disposal->part, part->name) != 0))
            continue;
        if (!dispose_of_part(db, disposal, part, err))
            return false;
        is_known = true;
    }
    return is_known || fail_as(err, ERROR_INVALID,
                               "\"part\" must be snapshot, logs or reports for a job, and is not "
                               "needed for an input");
}

bool dispose_now(struct store *store, struct disposal disposal, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_begin(store, &db, err) ||
        !subject_find(db, disposal.subject.tenant, disposal.subject.id, &disposal.subject, err) ||
        !dispose(db, &disposal, err) || !db_commit(db, err))
        return false;
    db_release(&db);
    return blob_sweep(store, err);
}

bool dispose_of_details(struct db *db, const struct disposal *disposal, int64_t *erased,
                        struct error *err)
{
    const char *job = disposal->subject.id;
    AUTO_JSON json_t *rows = NULL;

    if (!disposal->subject.is_job)
        return fail_as(err, ERROR_INVALID, "only a job's details can be erased");
    if (!dispose(db, disposal, err) ||
        !db_all(db, &rows, err,
                "UPDATE audit_details SET opening_json = $2, actor = ''"
                " WHERE job = $1 AND opening_json <> $2 AND type <> $3 RETURNING position",
                job, AUDIT_ERASED_OPENING, AUDIT_ERASURE))
        return false;
    *erased = (int64_t)json_array_size(rows);
    return db_run(db, err,
                  "UPDATE receipts SET statement = NULL, signatures_json = '[]' WHERE job = $1",
                  job) &&
           job_drop(db, job, JOB_DETAILS, err) &&
           dependencies_forget(db, job, DEPENDENCY_REPORT, err) &&
           dependencies_forget(db, job, DEPENDENCY_DIGEST, err) &&
           db_run(db, err,
                  "DELETE FROM release_files"
                  " WHERE release_id IN (SELECT id FROM releases WHERE job = $1)",
                  job) &&
           db_run(db, err,
                  "DELETE FROM link_downloads WHERE link IN (SELECT links.id FROM links"
                  " JOIN releases ON releases.id = release_id WHERE job = $1)",
                  job) &&
           db_run(db, err, "UPDATE releases SET revoked_reason = NULL WHERE job = $1", job) &&
           db_run(db, err, "UPDATE votes SET reason = '' WHERE job = $1", job) &&
           subject_record(
               db, &disposal->subject, AUDIT_ERASURE, disposal->actor,
               json_pack("{sI ss}", "events", (json_int_t)*erased, "reason", disposal->reason),
               err);
}

bool dispose_of_upload(struct db *db, const char *id, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return db_one(db, &row, err, "DELETE FROM uploads WHERE id = $1 AND job IS NULL RETURNING blob",
                  id) &&
           (!row || blob_let_go(db, json_get_text(row, "blob"), err));
}

bool disposals_of(struct db *db, const char *subject, json_t **out, struct error *err)
{
    return db_all(
        db, out, err,
        "SELECT part, due_at, disposed_at FROM disposals WHERE subject = $1 ORDER BY part",
        subject);
}

bool disposals_coming(struct db *db, const char *tenant, int64_t limit, json_t **out,
                      struct error *err)
{
    return db_all(
        db, out, err,
        "SELECT subject, part, due_at, (SELECT COUNT(*) FROM legal_holds h WHERE" HOLD_COVERS(
            "d.subject") ") AS is_held FROM disposals d WHERE tenant = $1"
                         " AND disposed_at IS NULL AND due_at IS NOT NULL ORDER BY due_at, "
                         "subject, part"
                         " LIMIT $2",
        tenant, limit);
}
