/* A requester's own tasks. */
#include "flow/access.h"
#include "flow/agent/contract.h"
#include "flow/jobs/status.h"
#include "flow/orders/close.h"
#include "flow/orders/order.h"
#include "server/api/handlers.h"
#include "server/web/facts.h"
#include "server/web/listing.h"
#include "server/web/pages.h"
#include "server/web/task_brief.h"
#include "server/web/task_form.h"

/* Even a job's state is shown only as flow/jobs/visibility.h allows. */
static bool add_job(struct db *db, const struct principal *caller, const char *id, json_t *jobs,
                    struct error *err)
{
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_TASK struct task task = {0};
    struct viewer viewer;

    if (!viewer_identify(db, caller, id, &task, &viewer, err) ||
        !visible_job_read(db, &viewer, id, &visible, err))
        return false;
    AUTO_JSON json_t *job =
        json_pack("{ss si sO}", "id", id, "number", (int)json_array_size(jobs) + 1, "at",
                  json_object_get(json_array_get(visible.events, 0), "at"));

    return job_add_visible_status(db, id, &viewer, &visible, job, err) &&
           json_put(job, "is_undecided", json_boolean(visible.state < JOB_REJECTED), err) &&
           json_push(jobs, TAKE(job), err);
}

static bool add_status(struct db *db, const struct task *task, json_t *values, struct error *err)
{
    return task_add_status(db, task, values, err) &&
           json_put(values, "is_open",
                    json_boolean(json_text_is(json_object_get(values, "status"), "open")), err) &&
           json_put(values, "is_current", json_boolean(strcmp(task_state(task), "open") == 0),
                    err) &&
           json_put(values, "blocked_by", page_sentence(json_get_text(values, "blocked_by")),
                    err) &&
           json_put(values, "expires_at", json_integer(task->expires_at), err);
}

static bool complete_entry(struct db *db, const struct principal *caller, json_t *entry,
                           struct error *err)
{
    const char *job = json_get_text(entry, "last_job");
    AUTO_TASK struct task task = {0};

    return task_load(db, json_get_text(entry, "id"), &task, err) &&
           add_status(db, &task, entry, err) && facts_add_origin(&task, entry, err) &&
           json_put(entry, "jobs", json_array(), err) &&
           (!job || add_job(db, caller, job, json_object_get(entry, "jobs"), err));
}

bool web_tasks(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;
    json_t *row;
    size_t i;

    if (!listing_begin(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !task_list(db, &exchange->caller, &page, &rows, err))
        return false;
    json_array_foreach (rows, i, row)
        if (!complete_entry(db, &exchange->caller, row, err))
            return false;
    return listing_respond(exchange, &(struct view){"tasks.html", "Tasks", "/tasks", 0}, &page,
                           rows, err);
}

static bool describe(struct exchange *exchange, const char *id, json_t **out, struct error *err)
{
    AUTO_JSON json_t *jobs = json_array();
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    json_t *job;
    size_t i;

    if (!db_connect(exchange->gateway->store, &db, err) || !task_load(db, id, &task, err))
        return false;
    if (!owns_task(&task, &exchange->caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!task_describe(db, &task, out, err))
        return false;
    json_array_foreach (json_object_get(*out, "jobs"), i, job)
        if (!add_job(db, &exchange->caller, json_string_value(job), jobs, err))
            return false;
    return json_put(*out, "used", json_integer((json_int_t)json_array_size(jobs)), err) &&
           json_put(*out, "jobs", TAKE(jobs), err) &&
           json_put(*out, "agent_sees", contract_inputs(&task.policy), err) &&
           add_status(db, &task, *out, err) && task_brief_show(exchange, &task.policy, *out, err) &&
           facts_add_origin(&task, *out, err);
}

/* `created` is the one answer that holds the agent's token, and `problem` why an act was refused.
 * Either may be NULL. */
static bool show(struct exchange *exchange, const char *id, json_t *created,
                 const struct error *problem, struct error *err)
{
    unsigned status = problem ? status_for(problem->kind) : created ? 201 : 200;
    AUTO_JSON json_t *values = NULL;

    return describe(exchange, id, &values, err) &&
           json_put(values, "url", json_string(exchange->gateway->url), err) &&
           (!created || json_put(values, "created", json_incref(created), err)) &&
           (!problem || json_put(values, "problem", page_sentence(problem->text), err)) &&
           page_respond(exchange, &(struct view){"task.html", "Task", "/tasks", status},
                        TAKE(values), err);
}

bool web_task(struct exchange *exchange, struct error *err)
{
    return show(exchange, exchange->params[0], NULL, NULL, err);
}

bool web_task_close(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *closed = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           task_close(db, &exchange->caller, exchange->params[0], &closed, err) &&
           db_commit(db, err) && page_redirect(exchange, "/tasks/%s", json_get_text(closed, "id"));
}

bool web_task_token(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *issued = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin(exchange->gateway->store, &db, err) ||
        !task_replace_token(db, &exchange->caller, exchange->params[0], &issued, err) ||
        !db_commit(db, err))
        return false;
    db_release(&db);
    return show(exchange, exchange->params[0], issued, NULL, err);
}

bool web_task_again(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *order = json_pack("{ss}", "from", exchange->params[0]);
    AUTO_JSON json_t *result = NULL;

    if (task_brief_read(exchange, order, err) &&
        task_create(exchange->gateway, &exchange->caller, order, &result, err))
        return show(exchange, json_get_text(result, "id"), result, NULL, err);
    struct error cause = *err;

    return status_for(cause.kind) < 500 && show(exchange, exchange->params[0], NULL, &cause, err);
}

bool web_task_create(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *order = NULL;
    AUTO_JSON json_t *result = NULL;
    bool is_preview = page_field(exchange, "preview")[0];

    if (task_form_read(exchange, &order, err) &&
        (is_preview ? task_preview : task_create)(exchange->gateway, &exchange->caller, order,
                                                  &result, err))
        return is_preview ? task_form_preview(exchange, result, err)
                          : show(exchange, json_get_text(result, "id"), result, NULL, err);
    struct error cause = *err;

    return status_for(cause.kind) < 500 &&
           task_form_again(exchange, &cause, json_object_get(result, "findings"), err);
}
