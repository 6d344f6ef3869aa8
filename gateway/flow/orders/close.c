#include "flow/orders/close.h"

#include "common/base/clock.h"
#include "flow/access.h"
#include "flow/lifecycle/call_off.h"
#include "state/users/token.h"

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
