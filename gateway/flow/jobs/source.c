#include "flow/jobs/source.h"

#include "backends/job_inputs.h"
#include "flow/access.h"
#include "inspection/plan.h"
#include "state/jobs/job.h"

/* An object keeps the order of its tables on the way to the worker. */
static bool accept_plan(const struct gateway *gateway, const json_t *given, struct policy *policy,
                        json_t **plan, struct error *err)
{
    if (!given)
        return !policy->takes_plans ||
               fail_as(err, ERROR_INVALID,
                       "this task's policy leaves the question open, so a job needs \"plan\". The "
                       "task's contract says how to write one");
    if (!json_is_object(given) && !json_is_string(given))
        return fail_as(err, ERROR_INVALID, "\"plan\" must be an object, or its text in YAML");
    AUTO_FREE char *json = json_is_object(given) ? json_dumps(given, JSON_COMPACT) : NULL;
    struct sent_text sent = {slice_text(json ? json : json_string_value(given)), "plan",
                             .has_no_lines = json_is_object(given)};

    return (json || !sent.has_no_lines || fail_memory(err)) &&
           plan_accept(&gateway->inspector, sent, policy, plan, err);
}

static bool check_producer(const struct policy *policy, const json_t *code, const json_t *pull,
                           struct error *err)
{
    if (!policy_needs_job(policy))
        return (!code && !pull) ||
               fail_as(err, ERROR_INVALID,
                       "Lazaret computes every table itself, so \"%s\" has nothing to write. Leave "
                       "it out, or add a table with fields",
                       code ? "code" : "pull");
    if (!code == !pull)
        return fail_as(err, ERROR_INVALID, "a job needs either \"code\" or \"pull\"%s",
                       policy->plan_digest
                           ? ", to write the plan's notes, pictures and tables with only fields"
                           : "");
    if (code && json_string_length(code) == 0)
        return fail_as(err, ERROR_INVALID, "\"code\" must be the text of a Python program");
    return !code || job_inputs_check(policy, err);
}

bool source_accept(const struct gateway *gateway, const char *task_id, json_t *order,
                   json_t **source, struct error *err)
{
    json_t *code = json_object_get(order, "code"), *pull = json_object_get(order, "pull");
    json_t *files = json_object_get(order, "files");
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *plan = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(gateway->store, &db, err) || !task_load(db, task_id, &task, err) ||
        !may_run_jobs(&task, err))
        return false;
    db_release(&db);
    if (!accept_plan(gateway, json_object_get(order, "plan"), &task.policy, &plan, err) ||
        !check_producer(&task.policy, code, pull ? pull : files, err))
        return false;
    *source =
        json_pack("{sO* sO* sO* sO*}", "plan", plan, "code", code, "pull", pull, "files", files);
    return *source || fail_memory(err);
}

bool source_apply(const json_t *source, struct task *task, struct error *err)
{
    return plan_apply(&task->policy, json_object_get(source, "plan"), err);
}

bool source_plan_of_job(struct db *db, const char *job, json_t **plan, struct error *err)
{
    AUTO_JOB struct job found = {0};

    if (!job_load(db, job, &found, err))
        return false;
    *plan = json_incref(json_object_get(found.source, "plan"));
    return true;
}

bool source_apply_of_job(struct db *db, const char *job, struct task *task, struct error *err)
{
    AUTO_JSON json_t *plan = NULL;

    return !task->policy.takes_plans ||
           (source_plan_of_job(db, job, &plan, err) && plan_apply(&task->policy, plan, err));
}
