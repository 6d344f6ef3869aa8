#include "backends/upload.h"

#include "backends/type.h"

bool upload_add(struct db *db, const char *ref, const char *task, const struct blob *blob,
                struct error *err)
{
    return db_run(db, err,
                  "INSERT INTO uploads (id, task, blob, created_at) VALUES ($1, $2, $3, $4)", ref,
                  task, blob->name.text, clock_now());
}

bool upload_assign(struct db *db, const char *ref, const char *job, struct error *err)
{
    return db_run(db, err, "UPDATE uploads SET job = $2 WHERE id = $1", ref, job);
}

static bool find(struct pull *pull, json_t **row, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(pull->job->gateway->store, &db, err) &&
           db_one(db, row, err,
                  "SELECT blob FROM uploads WHERE id = $1 AND task = $2 AND spent_at IS NULL",
                  pull->ref, pull->job->task) &&
           (*row || instance_reject(pull->instance, CODE_NO_REFERENCE,
                                    "the task has no such upload. Send the archive again"));
}

static bool stop(struct pull *pull, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return find(pull, &row, err) && (!row || pull_record_producer(pull, false, false, NULL, err));
}

static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_CLOSE int fd = -1;

    if (!find(pull, &row, err) ||
        (row && !blob_open(pull->job->gateway->store, json_get_text(row, "blob"), &fd, err)))
        return false;
    struct order order = {"collect", "archive", .reads = FILES({"archive", fd})};

    return !row || snapshot_collect(pull->inspector, &order, out, err);
}

/* The bytes are evidence, and go when retention takes the snapshot. */
static bool dispose(struct pull *pull, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin_on(pull->job->gateway->store, NULL, &db, err) &&
           db_run(db, err,
                  "UPDATE uploads SET spent_at = $3, job = COALESCE(job, $4)"
                  " WHERE id = $1 AND task = $2",
                  pull->ref, pull->job->task, clock_now(), pull->job->job) &&
           db_commit(db, err);
}

const struct pull_type upload_type = {UPLOAD_BACKEND, NULL, false, NULL, stop, collect, dispose};
