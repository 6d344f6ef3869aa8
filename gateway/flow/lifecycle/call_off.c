#include "flow/lifecycle/call_off.h"

#include "common/base/clock.h"
#include "state/audit/audit.h"
#include "state/jobs/lease.h"
#include "state/users/token.h"

static bool reject(struct db *db, const char *id, const struct job_change *rejection,
                   struct error *err)
{
    return job_advance(db, id, rejection, err) && lease_end(db, id, err);
}

/* Where a backend may have something to dispose of, that is a runner's work. */
bool job_call_off(struct db *db, const struct job *job, const struct job_change *rejection,
                  struct error *err)
{
    enum job_state state = job->state;
    const char *id = job->id;

    if (job_has_ended(state))
        return true;
    if (!job_set_cancelled(db, id, err))
        return false;
    if (state == JOB_HELD)
        return reject(db, id, rejection, err);
    if (job->claim)
        return true;
    if (state == JOB_ADMITTED && !json_object_get(job->source, "pull"))
        return reject(db, id, rejection, err) &&
               job_advance(db, id, &(struct job_change){.event = EVENT_DISPOSED}, err);
    return lease_make_due(db, id, err);
}

static bool call_off_jobs(struct db *db, const struct task *task, const char *actor,
                          struct error *err)
{
    struct job_change rejection = {EVENT_REJECTED, actor, CODE_CANCELLED, "its task was closed",
                                   NULL};
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "SELECT id FROM jobs WHERE task = $1 AND state NOT IN ('released', 'rejected')"
                " ORDER BY attempt",
                task->id))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        AUTO_JOB struct job job = {0};

        if (!job_load(db, json_get_text(json_array_get(rows, i), "id"), &job, err) ||
            !job_call_off(db, &job, &rejection, err))
            return false;
    }
    return true;
}

bool task_shut(struct db *db, const struct task *task, const char *actor, struct error *err)
{
    struct audit_event event = {task->tenant, "task-closed", actor, NULL};

    return task->closed_at || (db_run(db, err, "UPDATE tasks SET closed_at = $2 WHERE id = $1",
                                      task->id, clock_now()) &&
                               audit_record(db, &event, json_pack("{ss}", "task", task->id), err) &&
                               token_disable_for_task(db, task->id, actor, err) &&
                               call_off_jobs(db, task, actor, err));
}
