#include "flow/tasks/close.h"

#include "common/base/clock.h"
#include "flow/access.h"
#include "flow/jobs/cancel.h"
#include "flow/jobs/settle.h"
#include "state/audit/audit.h"
#include "state/users/token.h"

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

bool task_close(struct db *db, const struct principal *caller, const char *id, json_t **out,
                struct error *err)
{
    AUTO_TASK struct task task = {0};

    if (!task_load_terms(db, id, &task, err))
        return false;
    if (!may_revoke(&task, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    return task_shut(db, &task, caller->name, err) &&
           db_one(db, out, err, "SELECT id, 'closed' AS state, closed_at FROM tasks WHERE id = $1",
                  id);
}

bool task_issue_token(struct db *db, const struct task *task, json_t *out, struct error *err)
{
    const struct principal *requester = &task->requester_now;
    struct token_order order = {requester, task->id, task->expires_at, requester->name};
    struct token token;

    return token_issue(db, &order, &token, err) &&
           json_put(out, "agent_token", json_string(token.secret.text), err) &&
           json_put(out, "agent_token_expires_at", json_integer(token.expires_at), err);
}

bool task_replace_token(struct db *db, const struct principal *caller, const char *id, json_t **out,
                        struct error *err)
{
    AUTO_TASK struct task task = {0};

    if (!task_load(db, id, &task, err))
        return false;
    if (!is_requester_of(caller, &task))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (task.expires_at <= clock_now())
        return fail_as(err, ERROR_CONFLICT, "the task has expired. You can order it again");
    return may_run_jobs(&task, err) && token_disable_for_task(db, id, caller->name, err) &&
           task_issue_token(db, &task, *out = json_pack("{ss}", "id", id), err);
}
