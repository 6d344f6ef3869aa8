#include <sys/param.h>

#include "common/base/decimal.h"
#include "flow/access.h"
#include "flow/agent/contract.h"
#include "flow/jobs/admit.h"
#include "flow/jobs/status.h"
#include "flow/jobs/view.h"
#include "flow/lifecycle/state.h"
#include "flow/orders/close.h"
#include "flow/orders/order.h"
#include "flow/tasks/task.h"
#include "server/api/handlers.h"

#define WAIT_MAX_MS (5 * MINUTE_MS)

bool tasks_create(struct exchange *exchange, struct error *err)
{
    json_t *task = NULL;

    if (task_create(exchange->gateway, &exchange->caller, exchange->json, &task, err))
        return respond_json(&exchange->response, 201, task, err);
    exchange->problem = task;
    return false;
}

bool tasks_preview(struct exchange *exchange, struct error *err)
{
    json_t *preview = NULL;

    if (task_preview(exchange->gateway, &exchange->caller, exchange->json, &preview, err))
        return respond_json(&exchange->response, 200, preview, err);
    exchange->problem = preview;
    return false;
}

bool tasks_show(struct exchange *exchange, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    AUTO_JSON json_t *description = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !task_load(db, exchange->params[0], &task, err))
        return false;
    if (!owns_task(&task, &exchange->caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    return task_describe(db, &task, &description, err) &&
           task_add_status(db, &task, description, err) &&
           json_put(description, "agent_sees", contract_inputs(&task.policy), err) &&
           respond_json(&exchange->response, 200, TAKE(description), err);
}

bool tasks_close(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *closed = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           task_close(db, &exchange->caller, exchange->params[0], &closed, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 200, TAKE(closed), err);
}

bool tasks_replace_token(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *issued = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           task_replace_token(db, &exchange->caller, exchange->params[0], &issued, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 201, TAKE(issued), err);
}

bool jobs_submit(struct exchange *exchange, struct error *err)
{
    struct submission submission = {exchange->params[0], exchange->json,
                                    exchange->idempotency_key
                                        ? exchange->idempotency_key
                                        : exchange_header(exchange, "Idempotency-Key")};
    struct admission admission;

    if (!job_admit(exchange->gateway, &exchange->caller, &submission, &admission, err))
        return false;
    response_header(&exchange->response, "Location", "%s/v1/jobs/%s", exchange->gateway->url,
                    admission.job.text);
    if (admission.is_replay)
        response_header(&exchange->response, "Idempotent-Replayed", "true");
    return respond_json(
        &exchange->response, 202,
        json_pack("{ss ss}", "id", admission.job.text, "state", job_state_names[JOB_ADMITTED]),
        err);
}

bool jobs_show(struct exchange *exchange, struct error *err)
{
    const char *wait = json_get_text(exchange->target.query, "wait");
    AUTO_JSON json_t *view = NULL;
    int64_t wait_ms = 0;

    if (wait && (!decimal_parse(slice_text(wait), 3, &wait_ms) || wait_ms < 0))
        return fail_as(err, ERROR_INVALID, "\"wait\" must be a number of seconds");
    bool may_wait = wait_listen(exchange->wait, exchange->params[0], MIN(wait_ms, WAIT_MAX_MS));

    return job_view(exchange->gateway, &exchange->caller, exchange->params[0],
                    may_wait ? &exchange->wait->look_again_at : NULL, &view, err) &&
           (!view || respond_json(&exchange->response, 200, TAKE(view), err));
}
