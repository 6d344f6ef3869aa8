#include "flow/releases/release.h"

#include "common/base/lines.h"
#include "flow/access.h"
#include "flow/lifecycle/call_off.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/lifecycle/state.h"
#include "inspection/verdict.h"
#include "state/audit/audit.h"
#include "state/jobs/job.h"

enum { REASON_MAX_CHARACTERS = 2000 };

/* The files are taken from the verdict, so a link can serve nothing that it does not name. */
static bool add_files(struct db *db, const char *release, const json_t *files, struct error *err)
{
    json_t *file;
    size_t i;

    json_array_foreach (files, i, file)
        if (!db_run(db, err,
                    "INSERT INTO release_files (release_id, name, position, digest, size,"
                    " is_original) VALUES ($1, $2, $3, $4, $5, $6)",
                    release, json_get_text(file, "name"), (int64_t)i, json_get_text(file, "digest"),
                    json_get_int(file, "size"), !json_is_false(json_object_get(file, "original"))))
            return false;
    return true;
}

static bool add_links(struct db *db, const struct task *task, const char *release, int64_t now,
                      struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;
    struct id link;
    json_t *row;
    size_t i;

    if (!task_recipients(db, task, &recipients, err))
        return false;
    json_array_foreach (recipients, i, row)
        if (!id_new("link", &link, err) ||
            !db_run(db, err,
                    "INSERT INTO links (id, release_id, recipient, created_at, expires_at)"
                    " VALUES ($1, $2, $3, $4, $5)",
                    link.text, release, json_get_text(row, "id"), now,
                    now + (int64_t)task->policy.release.link_lifetime_ms))
            return false;
    return true;
}

static bool insert(struct db *db, const struct task *task, const struct job *job,
                   const struct stored_verdict *verdict, json_t *approvals, struct error *err)
{
    bool is_for_readers =
        json_text_is(json_object_get(job->verdict, "approval_waived"), WAIVED_FOR_READERS);
    int64_t now = clock_now();
    struct id id;

    if (!id_new("rel", &id, err))
        return false;
    AUTO_JSON json_t *details =
        json_pack("{ss ss sO sO*}", "release", id.text, "verdict", verdict->digest, "files",
                  verdict->deliverables, "approvals", approvals);

    return (details || fail_memory(err)) &&
           job_advance(db, job->id, &(struct job_change){EVENT_RELEASED, .details = details},
                       err) &&
           db_run(db, err,
                  "INSERT INTO releases (id, tenant, job, verdict_digest, created_at, scanned_with,"
                  " is_for_readers) VALUES ($1, $2, $3, $4, $5, $6, $7)",
                  id.text, task->tenant, job->id, verdict->digest, now, verdict->signatures_version,
                  is_for_readers) &&
           add_files(db, id.text, verdict->deliverables, err) &&
           add_links(db, task, id.text, now, err);
}

bool reject_if_recalled(struct db *db, const char *job, bool *is_rejected, struct error *err)
{
    struct error cause;

    *is_rejected = !dependencies_check_recalls(db, job, &cause);
    if (!*is_rejected)
        return true;
    if (cause.kind != ERROR_CONFLICT) {
        *err = cause;
        return false;
    }
    return job_advance(
        db, job, &(struct job_change){EVENT_REJECTED, NULL, CODE_RECALLED, cause.text, NULL}, err);
}

bool release_create(struct db *db, const struct task *task, const char *id, json_t *approvals,
                    struct error *err)
{
    AUTO_JOB struct job job = {0};
    struct stored_verdict verdict;
    bool is_recalled;

    /* The stored verdict is whole, and is still the one that the log recorded. */
    if (!job_load(db, id, &job, err) || !job_verdict(&job, &verdict, err))
        return false;

    /* It is a pass, for the task whose recipients would get the links. */
    if (verdict.outcome != OUTCOME_PASS || strcmp(job.task, task->id) != 0)
        return fail(err, "a job with no passing verdict cannot be released");

    /* As many people have approved as it asks for. */
    if (json_array_size(approvals) < verdict.approvals_needed)
        return fail(err, "a job cannot be released without its approvals");

    /* Nothing that it rests on has been recalled. */
    if (!reject_if_recalled(db, id, &is_recalled, err))
        return false;
    return is_recalled || insert(db, task, &job, &verdict, approvals, err);
}

bool release_stop(struct db *db, const char *job, const char *actor, const char *reason,
                  struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "UPDATE releases SET revoked_at = $2, revoked_reason = $3"
                " WHERE job = $1 AND revoked_at IS NULL RETURNING id, tenant",
                job, clock_now(), reason))
        return false;
    struct audit_event event = {json_get_text(row, "tenant"), "revoked", actor, job};

    return !row ||
           audit_record(db, &event,
                        json_pack("{ss ss}", "release", json_get_text(row, "id"), "reason", reason),
                        err);
}

bool reason_check(const char *reason, struct error *err)
{
    return (slice_trim(slice_text(reason)).len &&
            text_characters(slice_text(reason)) <= REASON_MAX_CHARACTERS) ||
           fail_as(err, ERROR_INVALID, "\"reason\" must say why, in at most %d characters",
                   REASON_MAX_CHARACTERS);
}

bool release_revoke(struct db *db, const struct principal *caller, const char *id,
                    const char *reason, json_t **out, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT job, task FROM releases JOIN jobs ON jobs.id = job"
                " WHERE releases.id = $1 AND releases.tenant = $2",
                id, caller->tenant) ||
        (row && !task_load(db, json_get_text(row, "task"), &task, err)))
        return false;
    if (!row || !may_revoke(&task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such release");
    return reason_check(reason, err) &&
           release_stop(db, json_get_text(row, "job"), caller->name, reason, err) &&
           task_shut(db, &task, caller->name, err) &&
           db_one(db, out, err, "SELECT id, job, revoked_at FROM releases WHERE id = $1", id);
}

bool release_of_job(struct db *db, const char *job, json_t **out, struct error *err)
{
    return db_one(db, out, err,
                  "SELECT id, revoked_at, revoked_reason FROM releases WHERE job = $1", job);
}

bool job_behind(struct db *db, const char *tenant, const char *id, json_t **out, struct error *err)
{
    return db_one(db, out, err,
                  "SELECT id FROM jobs WHERE tenant = $2 AND id IN ($1,"
                  " (SELECT job FROM releases WHERE id = $1), (SELECT job FROM releases"
                  " JOIN links ON release_id = releases.id WHERE links.id = $1))",
                  id, tenant);
}
