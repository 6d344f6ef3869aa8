#include "compliance/retention/schedule.h"

#include <sys/param.h>

#include "common/base/clock.h"
#include "compliance/retention/dispose.h"
#include "flow/tasks/task.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

enum { BATCH = 100 };
#define UNCLAIMED_UPLOAD_MS DAY_MS

/* clang-format off */
#define SELECT_DUE                                                                                 \
    "SELECT subject, part, tenant FROM disposals d WHERE disposed_at IS NULL AND due_at <= $1"     \
    " AND NOT EXISTS (SELECT 1 FROM legal_holds h WHERE" HOLD_COVERS("d.subject") ")"              \
    " AND NOT" SUBJECT_IN_USE("d.subject")                                                         \
    " AND NOT EXISTS (SELECT 1 FROM task_inputs JOIN tasks ON tasks.id = task"                     \
    " WHERE input = d.subject AND needs_schedule = 1)"
/* clang-format on */

/* A period of zero keeps. A time that was already set only ever moves later. */
static bool plan(struct db *db, const struct task *task, const char *subject, const char *part,
                 int64_t from, uint64_t period, struct error *err)
{
    return db_run(db, err,
                  "INSERT INTO disposals (subject, part, tenant, due_at)"
                  " VALUES ($1, $2, $3, NULLIF(CAST($4 AS BIGINT), 0))"
                  " ON CONFLICT (subject, part) DO UPDATE SET due_at = excluded.due_at"
                  " WHERE disposals.disposed_at IS NULL"
                  " AND (excluded.due_at IS NULL OR excluded.due_at > disposals.due_at)",
                  subject, part, task->tenant, period ? from + (int64_t)period : 0);
}

/* A job that has a row for each of its three parts was planned by an earlier call. */
static bool plan_task(struct db *db, const struct task *task, struct error *err)
{
    const struct retention *keep = &task->policy.retention;
    int64_t last_use = json_get_int(task->row, "created_at");
    AUTO_JSON json_t *decisions = NULL;
    json_t *row;
    size_t i;

    if (!db_all(db, &decisions, err,
                "SELECT job, receipts.created_at FROM receipts JOIN jobs ON id = job"
                " WHERE task = $1 AND attempt > $2"
                " AND (SELECT COUNT(*) FROM disposals WHERE subject = job) < 3",
                task->id, json_get_int(task->row, "planned_jobs")))
        return false;
    json_array_foreach (decisions, i, row) {
        const char *job = json_get_text(row, "job");
        int64_t decided = json_get_int(row, "created_at");

        last_use = MAX(last_use, decided);
        if (!plan(db, task, job, "snapshot", decided, keep->snapshots_ms, err) ||
            !plan(db, task, job, "logs", decided, keep->logs_ms, err) ||
            !plan(db, task, job, "reports", decided, keep->reports_ms, err))
            return false;
    }
    json_array_foreach (task->uploads, i, row)
        if (!plan(db, task, json_get_text(row, "input"), "input", last_use, keep->inputs_ms, err))
            return false;
    return db_run(db, err,
                  "UPDATE tasks SET planned_jobs = COALESCE("
                  "(SELECT MIN(attempt) - 1 FROM jobs WHERE task = $1 AND attempt > $2"
                  " AND NOT EXISTS (SELECT 1 FROM receipts WHERE job = jobs.id)),"
                  " (SELECT MAX(attempt) FROM jobs WHERE task = $1), 0) WHERE id = $1",
                  task->id, json_get_int(task->row, "planned_jobs"));
}

static bool schedule(struct store *store, const json_t *row, struct error *err)
{
    const char *id = json_get_text(row, "id");
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;

    /* A decision sets the mark again, so with the task's row held none can slip by. */
    return db_begin_on(store, "schedule", &db, err) &&
           db_run(db, err, "UPDATE tasks SET needs_schedule = 0 WHERE id = $1", id) &&
           task_load(db, id, &task, err) && plan_task(db, &task, err) && db_commit(db, err);
}

/* Whether it is due is asked again, in the transaction that relies on it. */
static bool expire(struct store *store, const json_t *row, struct error *err)
{
    struct disposal disposal = {.part = json_get_text(row, "part"),
                                .actor = ACTOR_GATEWAY,
                                .reason = "the policy's retention period ended"};
    const char *subject = json_get_text(row, "subject");
    AUTO_JSON json_t *still_due = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_one(db, &still_due, err, SELECT_DUE " AND subject = $2 AND part = $3", clock_now(),
                  subject, disposal.part) &&
           (!still_due ||
            (subject_find(db, json_get_text(row, "tenant"), subject, &disposal.subject, err) &&
             dispose(db, &disposal, err) && db_commit(db, err)));
}

/* A crash between storing an archive and admitting its job leaves one. */
static bool drop_unclaimed(struct store *store, const json_t *row, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) && dispose_of_upload(db, json_get_text(row, "id"), err) &&
           db_commit(db, err);
}

typedef bool duty_fn(struct store *store, const json_t *row, struct error *err);

/* A row that fails holds up no other. */
static bool for_each(struct store *store, const json_t *rows, duty_fn *duty, struct error *err)
{
    bool all_done = true;

    for (size_t i = 0; i < json_array_size(rows); i++)
        all_done &= duty(store, json_array_get(rows, i), err);
    return all_done;
}

/* It always sweeps, since a crash or an outage may have cut an earlier sweep off. */
bool retention_enforce(struct store *store, struct error *err)
{
    AUTO_JSON json_t *tasks = NULL;
    AUTO_JSON json_t *due = NULL;
    AUTO_JSON json_t *uploads = NULL;
    AUTO_DB struct db *db = NULL;
    int64_t now = clock_now();

    if (!db_connect(store, &db, err) ||
        !db_all(db, &tasks, err,
                "SELECT id FROM tasks WHERE needs_schedule = 1 ORDER BY created_at LIMIT $1",
                BATCH) ||
        !db_all(db, &due, err, SELECT_DUE " ORDER BY due_at LIMIT $2", now, BATCH) ||
        !db_all(db, &uploads, err,
                "SELECT id FROM uploads WHERE job IS NULL AND created_at < $1 LIMIT $2",
                now - UNCLAIMED_UPLOAD_MS, BATCH))
        return false;
    db_release(&db);
    bool all_done = for_each(store, tasks, schedule, err);

    all_done &= for_each(store, due, expire, err);
    all_done &= for_each(store, uploads, drop_unclaimed, err);
    return blob_sweep(store, err) && all_done;
}
