#include "flow/releases/release.h"

#include "flow/access.h"
#include "flow/jobs/dependencies.h"
#include "flow/jobs/state.h"
#include "inspection/verdict.h"
#include "state/audit/audit.h"

enum { REASON_MAX_BYTES = 2000 };

static bool check_verdict(const json_t *row, const json_t *approvals, struct error *err)
{
    const json_t *verdict = json_object_get(row, "verdict");
    const json_t *needed = json_object_get(verdict, "approvals_needed");
    struct digest digest;

    if (!json_text_is(json_object_get(verdict, "verdict"), outcome_names[OUTCOME_PASS]) ||
        json_array_size(json_object_get(verdict, "deliverables")) == 0)
        return fail(err, "a job with no passing verdict cannot be released");
    if (!digest_json(verdict, &digest, err))
        return false;
    if (!json_text_is(json_object_get(row, "verdict_digest"), digest_format(&digest).text))
        return fail(err, "the job's verdict no longer matches its digest");
    if (!json_is_integer(needed) ||
        (json_int_t)json_array_size(approvals) < json_integer_value(needed))
        return fail(err, "a job cannot be released without its approvals");
    return true;
}

/* The files are taken from the verdict, so a link can serve nothing that it does not name. */
static bool add_files(struct db *db, const char *release, const json_t *files, struct error *err)
{
    json_t *file;
    size_t i;

    json_array_foreach (files, i, file)
        if (!db_run(db, err,
                    "INSERT INTO release_files (release_id, name, position, digest, size)"
                    " VALUES ($1, $2, $3, $4, $5)",
                    release, json_get_text(file, "name"), (int64_t)i, json_get_text(file, "digest"),
                    json_get_int(file, "size")))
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

/* `err` says what was recalled, unless the question itself failed. */
static bool reject_recalled(struct db *db, const char *job, struct error *err)
{
    struct error cause = *err;

    return cause.kind == ERROR_CONFLICT &&
           job_advance(db, job,
                       &(struct job_change){EVENT_REJECTED, NULL, CODE_RECALLED, cause.text, NULL},
                       err);
}

bool release_create(struct db *db, const struct task *task, const char *job, json_t *approvals,
                    struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    int64_t now = clock_now();
    struct id id;

    if (!db_one(db, &row, err,
                "SELECT verdict_json, verdict_digest FROM jobs WHERE id = $1 AND task = $2", job,
                task->id) ||
        !check_verdict(row, approvals, err) || !id_new("rel", &id, err))
        return false;
    if (!dependencies_check_recalls(db, job, err))
        return reject_recalled(db, job, err);
    const char *verdict = json_get_text(row, "verdict_digest");
    const json_t *signatures = json_object_get(json_object_get(row, "verdict"), "signatures");
    json_t *files = json_object_get(json_object_get(row, "verdict"), "deliverables");
    AUTO_JSON json_t *details = json_pack("{ss ss sO sO*}", "release", id.text, "verdict", verdict,
                                          "files", files, "approvals", approvals);

    return (details || fail_memory(err)) &&
           job_advance(db, job, &(struct job_change){EVENT_RELEASED, .details = details}, err) &&
           db_run(db, err,
                  "INSERT INTO releases (id, tenant, job, verdict_digest, created_at, scanned_with)"
                  " VALUES ($1, $2, $3, $4, $5, $6)",
                  id.text, task->tenant, job, verdict, now, json_get_text(signatures, "version")) &&
           add_files(db, id.text, files, err) && add_links(db, task, id.text, now, err);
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
    return (slice_trim(slice_text(reason)).len && strlen(reason) <= REASON_MAX_BYTES) ||
           fail_as(err, ERROR_INVALID, "\"reason\" must say why, in at most %d bytes",
                   REASON_MAX_BYTES);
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
           db_one(db, out, err, "SELECT id, job, revoked_at FROM releases WHERE id = $1", id);
}
