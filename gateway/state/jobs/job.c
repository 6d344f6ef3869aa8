#include "state/jobs/job.h"

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "state/store/row.h"

const char *const job_state_names[] = {"admitted", "running",  "inspecting", "quarantined",
                                       "held",     "rejected", "released",   NULL};

enum job_state job_state_of(const char *name)
{
    int position = names_find(job_state_names, name);

    return position < 0 ? JOB_REJECTED : (enum job_state)position;
}

void job_free(struct job *job)
{
    json_release(&job->row);
    *job = (struct job){0};
}

#define SELECT_JOB(documents)                                                                      \
    "SELECT id, tenant, task, attempt, created_at, cancelled_at, state, code, reason, claim,"      \
    " retries, faults, pull_tries, cpu_ms, cpu_budget_ms, stdout_blob, stderr_blob,"               \
    " snapshot_blob, tables_blob, verdict_digest" documents " FROM jobs"

static bool read_job(struct job *job, bool has_documents, struct error *err)
{
    struct row_reader reader = {.row = job->row};

    if (!job->row)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such job");
    job->id = row_text(&reader, "id");
    job->tenant = row_text(&reader, "tenant");
    job->task = row_text(&reader, "task");
    job->attempt = row_int(&reader, "attempt");
    job->created_at = row_int(&reader, "created_at");
    job->cancelled_at = row_int_or_zero(&reader, "cancelled_at");
    job->state = row_choice(&reader, "state", job_state_names);
    job->code = row_text_or_null(&reader, "code");
    job->reason = row_text_or_null(&reader, "reason");
    job->claim = row_text_or_null(&reader, "claim");
    job->retries = row_int(&reader, "retries");
    job->faults = row_int(&reader, "faults");
    job->pull_tries = row_int(&reader, "pull_tries");
    job->cpu_ms = row_int(&reader, "cpu_ms");
    job->cpu_budget_ms = row_int_or_zero(&reader, "cpu_budget_ms");
    job->stdout_blob = row_text_or_null(&reader, "stdout_blob");
    job->stderr_blob = row_text_or_null(&reader, "stderr_blob");
    job->snapshot_blob = row_text_or_null(&reader, "snapshot_blob");
    job->tables_blob = row_text_or_null(&reader, "tables_blob");
    job->verdict_digest = row_text_or_null(&reader, "verdict_digest");
    if (has_documents) {
        job->source = row_json_or_null(&reader, "source");
        job->producer = row_json_or_null(&reader, "producer");
        job->refusal = row_json_or_null(&reader, "refusal");
        job->verdict = row_json_or_null(&reader, "verdict");
    }
    return row_finish(&reader, "a job", err);
}

bool job_load(struct db *db, const char *id, struct job *out, struct error *err)
{
    return db_one(db, &out->row, err,
                  SELECT_JOB(
                      ", source_json, producer_json, refusal_json, verdict_json") " WHERE id = $1",
                  id) &&
           read_job(out, true, err);
}

bool job_peek(struct db *db, const char *id, struct job *out, struct error *err)
{
    return db_one(db, &out->row, err, SELECT_JOB("") " WHERE id = $1", id) &&
           read_job(out, false, err);
}

bool job_verdict(const struct job *job, struct stored_verdict *out, struct error *err)
{
    struct row_reader reader = {.row = job->verdict};
    struct digest digest;

    if (!job->verdict || !job->verdict_digest)
        return fail(err, "the job has no verdict");
    if (!digest_json(job->verdict, &digest, err))
        return false;
    if (strcmp(job->verdict_digest, digest_format(&digest).text) != 0)
        return fail(err, "the job's verdict no longer matches its digest");
    *out = (struct stored_verdict){
        .digest = job->verdict_digest,
        .outcome = row_choice(&reader, "verdict", outcome_names),
        .approvals_needed = (uint64_t)row_int(&reader, "approvals_needed"),
        .deliverables = json_object_get(job->verdict, "deliverables"),
        .signatures_version = json_get_text(json_object_get(job->verdict, "signatures"), "version"),
    };
    return row_finish(&reader, "a verdict", err) &&
           (out->outcome != OUTCOME_PASS || json_array_size(out->deliverables) ||
            fail(err, "the job's verdict is a pass that names nothing to deliver"));
}

bool job_insert(struct db *db, const struct job *job, struct error *err)
{
    return db_run(db, err,
                  "INSERT INTO jobs (id, tenant, task, attempt, state, source_json, cpu_budget_ms,"
                  " due_at, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8)",
                  job->id, job->tenant, job->task, job->attempt, job_state_names[JOB_ADMITTED],
                  db_packed(db_json(job->source)), job->cpu_budget_ms, clock_now()) &&
           db_announce(db, JOBS_DUE, err);
}

bool job_set_state(struct db *db, const struct job *values, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET state = $2, code = $3, reason = $4 WHERE id = $1",
                  values->id, job_state_names[values->state], values->code, values->reason) &&
           (job_state_is_busy(values->state) || db_announce(db, values->id, err));
}

bool job_set_run(struct db *db, const struct job *values, struct error *err)
{
    return db_run(db, err,
                  "UPDATE jobs SET producer_json = $2, refusal_json = $3, cpu_ms = $4,"
                  " stdout_blob = $5, stderr_blob = $6 WHERE id = $1",
                  values->id, db_packed(db_json(values->producer)), values->refusal, values->cpu_ms,
                  values->stdout_blob, values->stderr_blob);
}

bool job_set_collection(struct db *db, const struct job *values, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET snapshot_blob = $2, refusal_json = $3 WHERE id = $1",
                  values->id, values->snapshot_blob, values->refusal);
}

bool job_set_unfinished(struct db *db, const struct job *values, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET reason = $2, verdict_json = $3 WHERE id = $1",
                  values->id, values->reason, db_packed(db_json(values->verdict)));
}

bool job_set_verdict(struct db *db, const struct job *values, struct error *err)
{
    return db_run(db, err,
                  "UPDATE jobs SET verdict_json = $2, verdict_digest = $3, tables_blob = $4"
                  " WHERE id = $1",
                  values->id, db_packed(db_json(values->verdict)), values->verdict_digest,
                  values->tables_blob);
}

bool job_set_pull_tries(struct db *db, const char *id, int64_t tries, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET pull_tries = $2 WHERE id = $1", id, tries);
}

bool job_set_cancelled(struct db *db, const char *id, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET cancelled_at = $2 WHERE id = $1", id, clock_now());
}

static bool drop_snapshot(struct db *db, const char *id, struct error *err)
{
    AUTO_JOB struct job job = {0};

    if (!job_load(db, id, &job, err))
        return false;
    json_array_clear(json_object_get(job.verdict, "findings"));
    json_array_clear(json_object_get(job.verdict, "notices"));
    return db_run(db, err,
                  "UPDATE jobs SET snapshot_blob = NULL, tables_blob = NULL, refusal_json = NULL,"
                  " verdict_json = $2 WHERE id = $1",
                  id, db_packed(db_json(job.verdict)));
}

bool job_drop(struct db *db, const char *id, enum job_part part, struct error *err)
{
    switch (part) {
    case JOB_SNAPSHOT:
        return drop_snapshot(db, id, err);
    case JOB_LOGS:
        return db_run(db, err,
                      "UPDATE jobs SET stdout_blob = NULL, stderr_blob = NULL WHERE id = $1", id);
    case JOB_TABLES:
        return db_run(db, err, "UPDATE jobs SET tables_blob = NULL WHERE id = $1", id);
    default:
        return db_run(db, err,
                      "UPDATE jobs SET source_json = '{}', verdict_json = NULL,"
                      " refusal_json = NULL, reason = NULL WHERE id = $1",
                      id);
    }
}

bool jobs_count_queued(struct db *db, const char *tenant, uint64_t *all, uint64_t *own,
                       struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_lock(db, JOBS_DUE, err) ||
        !db_one(db, &row, err,
                "SELECT COUNT(*) AS queued, COUNT(CASE WHEN tenant = $2 THEN 1 END) AS own"
                " FROM jobs WHERE due_at IS NOT NULL AND state = $1",
                job_state_names[JOB_ADMITTED], tenant))
        return false;
    struct row_reader reader = {.row = row};

    *all = (uint64_t)row_int(&reader, "queued");
    *own = (uint64_t)row_int(&reader, "own");
    return row_finish(&reader, "the queue", err);
}

bool jobs_count_released(struct db *db, const char *task, int64_t until, uint64_t *out,
                         struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT COUNT(*) AS count FROM jobs JOIN job_events ON job = jobs.id"
                " WHERE task = $1 AND type = 'released' AND at <= $2",
                task, until))
        return false;
    *out = (uint64_t)json_get_int(row, "count");
    return true;
}

bool jobs_of_task(struct db *db, const char *task, int64_t after, job_visitor *visit, void *context,
                  struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    if (!db_all(db, &rows, err, SELECT_JOB("") " WHERE task = $1 AND attempt > $2 ORDER BY attempt",
                task, after))
        return false;
    json_array_foreach (rows, i, row) {
        struct job job = {.row = row};

        if (!read_job(&job, false, err) || !visit(context, &job, err))
            return false;
    }
    return true;
}

bool jobs_count(struct db *db, struct job_census *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    *out = (struct job_census){0};
    if (!db_all(db, &rows, err,
                "SELECT state, COUNT(*) AS count, MIN(created_at) AS oldest FROM jobs"
                " WHERE state NOT IN ('released', 'rejected') GROUP BY state"))
        return false;
    json_array_foreach (rows, i, row) {
        enum job_state state = job_state_of(json_get_text(row, "state"));

        if (state <= JOB_HELD)
            out->counts[state] = json_get_int(row, "count");
        if (state == JOB_ADMITTED)
            out->oldest_admitted_at = json_get_int(row, "oldest");
    }
    return true;
}

bool jobs_list_verdicts(struct db *db, const char *tenant, const char *policy, int64_t version,
                        struct page *page, json_t **out, struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT jobs.id, jobs.created_at, verdict_json FROM jobs"
                " JOIN tasks ON tasks.id = task WHERE jobs.tenant = $1 AND policy_name = $2"
                " AND policy_version BETWEEN $3 AND $4"
                " AND (jobs.created_at, jobs.id) < ($5, $6)"
                " ORDER BY jobs.created_at DESC, jobs.id DESC LIMIT $7",
                tenant, policy, version, version ? version : INT64_MAX, page->before,
                page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    return true;
}

bool jobs_list_decided(struct db *db, const char *tenant, const char *policy, struct page *page,
                       json_t **out, struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT jobs.id, jobs.created_at FROM jobs JOIN tasks ON tasks.id = task"
                " WHERE jobs.tenant = $1 AND policy_name = $2 AND verdict_digest IS NOT NULL"
                " AND state IN ('released', 'rejected') AND (jobs.created_at, jobs.id) < ($3, $4)"
                " ORDER BY jobs.created_at DESC, jobs.id DESC LIMIT $5",
                tenant, policy, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    return true;
}
