#include "flow/tasks/order.h"

#include "flow/access.h"
#include "flow/jobs/dependencies.h"
#include "flow/tasks/input.h"
#include "flow/tasks/task.h"
#include "flow/tasks/terms.h"
#include "flow/tasks/withhold.h"
#include "state/audit/audit.h"
#include "state/catalog/catalog.h"
#include "state/users/token.h"

enum { MAX_RECIPIENTS = 100 };

struct draft {
    const struct principal *requester;
    json_t *order;
    struct id id;
    struct task task;
    json_t *recipients; /* their ids */
    struct staging staging;
    struct blob rows[POLICY_MAX_INPUTS], csv[POLICY_MAX_INPUTS];
};

static void draft_free(struct draft *draft)
{
    task_free(&draft->task);
    json_release(&draft->recipients);
    staging_free(&draft->staging);
    for (size_t i = 0; i < POLICY_MAX_INPUTS; i++) {
        blob_free(&draft->rows[i]);
        blob_free(&draft->csv[i]);
    }
}

static bool fail_unknown_profile(const char *name, struct error *err)
{
    return fail_as(err, ERROR_INVALID,
                   "there is no profile %s in that version. `lazaret profile list` shows them",
                   name);
}

static bool choose_profile(struct db *db, struct draft *draft, struct error *err)
{
    struct task *task = &draft->task;
    struct reference reference;

    if (!reference_parse(json_get_text(draft->order, "profile"), &reference))
        return fail_as(err, ERROR_INVALID, "\"profile\" must be a name such as reconciliation@1");
    if (!catalog_profile(db, reference.name, reference.version, &task->profile, err))
        return err->kind == ERROR_NOT_FOUND && fail_unknown_profile(reference.name, err);
    if (task->profile.tenants && names_find(task->profile.tenants, task->tenant) < 0)
        return fail_unknown_profile(reference.name, err);
    task->policy_version = task->profile.policy_version;
    if (!catalog_policy(db, task->tenant, task->profile.policy, &task->policy_version,
                        &task->policy, err))
        return err->kind == ERROR_NOT_FOUND && fail_as(err, ERROR_CONFLICT, "%s", err->text);
    task->classification =
        classification_max(task->profile.classification, task->policy.classification);
    return dependencies_check_policy(db, task->tenant, task->policy.name, task->policy_version,
                                     err);
}

static bool check_input_names(const struct policy *policy, json_t *given, struct error *err)
{
    const char *name;
    json_t *id;

    if (given && !json_is_object(given))
        return fail_as(err, ERROR_INVALID, "\"inputs\" must map each input's name to its id");
    json_object_foreach (given, name, id)
        if (!policy_input(policy, name))
            return fail_as(err, ERROR_INVALID, "the policy %s has no input \"%.64s\"", policy->name,
                           name);
    for (size_t i = 0; i < policy->input_count; i++)
        if (!json_get_text(given, policy->inputs[i].name))
            return fail_as(err, ERROR_INVALID, "\"inputs\" needs an id for \"%s\"",
                           policy->inputs[i].name);
    return true;
}

static bool choose_inputs(struct db *db, struct draft *draft, struct error *err)
{
    json_t *given = json_object_get(draft->order, "inputs");
    struct task *task = &draft->task;

    json_release(&task->inputs);
    json_release(&task->uploads);
    task->inputs = json_object();
    task->uploads = json_array();
    if (!check_input_names(&task->policy, given, err))
        return false;
    for (size_t i = 0; i < task->policy.input_count; i++) {
        const char *name = task->policy.inputs[i].name, *id = json_get_text(given, name);
        AUTO_JSON json_t *input = NULL;

        if (!input_authorize(db, draft->requester, id, task->policy.name, &input, err) ||
            !dependencies_check_input(db, id, err))
            return fail_within(err, "the input %s", name);
        task->classification = classification_max(
            task->classification, terms_classification(json_object_get(input, "terms")));
        if (!json_put(task->inputs, name,
                      json_pack("{ss ss}", "input", id, "digest", json_get_text(input, "digest")),
                      err) ||
            !json_put(input, "name", json_string(name), err) ||
            !json_push(task->uploads, TAKE(input), err))
            return false;
    }
    return may_use_task(task, draft->requester, err);
}

static bool add_recipient(struct db *db, struct draft *draft, const char *name, struct error *err)
{
    AUTO_PRINCIPAL struct principal user = {0};

    if (!name_is_valid(name))
        return fail_as(err, ERROR_INVALID, "each of \"recipients\" must be a user's name");
    if (!principal_by_name(db, draft->task.tenant, name, &user, err) &&
        err->kind != ERROR_NOT_FOUND)
        return false;
    const char *problem = recipient_problem(&draft->task, &user);

    if (problem)
        return fail_as(err, ERROR_INVALID, "the recipient %s %s", name, problem);
    return json_array_has_text(draft->recipients, user.user.text) ||
           json_push(draft->recipients, json_string(user.user.text), err);
}

static bool choose_recipients(struct db *db, struct draft *draft, struct error *err)
{
    const json_t *names = json_object_get(draft->order, "recipients");

    json_release(&draft->recipients);
    draft->recipients = json_array();
    if (json_array_size(names) == 0 || json_array_size(names) > MAX_RECIPIENTS)
        return fail_as(err, ERROR_INVALID, "\"recipients\" must list 1 to %d users",
                       MAX_RECIPIENTS);
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!add_recipient(db, draft, json_string_value(json_array_get(names, i)), err))
            return false;
    return true;
}

static bool plan(struct store *store, struct draft *draft, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(store, &db, err) && choose_profile(db, draft, err) &&
           choose_inputs(db, draft, err) && choose_recipients(db, draft, err);
}

static const json_t *input_entry(const struct task *task, size_t index)
{
    return json_object_get(task->inputs, task->policy.inputs[index].name);
}

static bool stage(struct gateway *gateway, struct draft *draft, struct error *err)
{
    const struct task *task = &draft->task;
    int exports[POLICY_MAX_INPUTS];
    size_t opened = 0;

    while (opened < task->policy.input_count &&
           blob_open(gateway->store, json_get_text(input_entry(task, opened), "digest"),
                     &exports[opened], err))
        opened++;
    bool staged =
        opened == task->policy.input_count &&
        stage_inputs(&gateway->inspector, &task->policy, exports, true, &draft->staging, err);

    while (opened)
        close_fd(&exports[--opened]);
    for (size_t i = 0; staged && i < task->policy.input_count; i++)
        staged =
            blob_put_file(gateway->store, draft->staging.inputs[i].rows, &draft->rows[i], err) &&
            blob_put_file(gateway->store, draft->staging.inputs[i].csv, &draft->csv[i], err);
    return staged;
}

static bool insert(struct db *db, const struct draft *draft, struct error *err)
{
    const struct task *task = &draft->task;
    json_t *recipient;
    size_t i;

    if (!db_run(db, err,
                "INSERT INTO tasks (id, tenant, requester, profile_name, profile_version,"
                " policy_name, policy_version, classification, created_at)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                task->id, task->tenant, task->requester, task->profile.name,
                (int64_t)task->profile.version, task->policy.name, (int64_t)task->policy_version,
                classification_names[task->classification], clock_now()))
        return false;
    for (i = 0; i < task->policy.input_count; i++)
        if (!blob_record(db, &draft->rows[i], err) || !blob_record(db, &draft->csv[i], err) ||
            !db_run(db, err,
                    "INSERT INTO task_inputs (task, name, input, rows_blob, csv_blob, notices_json)"
                    " VALUES ($1, $2, $3, $4, $5, $6)",
                    task->id, task->policy.inputs[i].name,
                    json_get_text(input_entry(task, i), "input"), draft->rows[i].name.text,
                    draft->csv[i].name.text, draft->staging.inputs[i].notices))
            return false;
    json_array_foreach (draft->recipients, i, recipient)
        if (!db_run(db, err, "INSERT INTO task_recipients (task, recipient) VALUES ($1, $2)",
                    task->id, json_string_value(recipient)))
            return false;
    return true;
}

static bool add_notices(const struct draft *draft, json_t *description, struct error *err)
{
    json_t *notices = json_array();

    for (size_t i = 0; i < draft->staging.count; i++)
        if (json_array_extend(notices, draft->staging.inputs[i].notices) != 0)
            json_release(&notices);
    return json_put(description, "notices", notices, err);
}

/* Staging takes a while, so access is checked again in the transaction that relies on it. */
static bool commit(struct store *store, struct draft *draft, json_t **out, struct error *err)
{
    struct audit_event event = {draft->task.tenant, "task-created", draft->requester->name, NULL};
    struct token_order agent = {draft->requester, draft->task.id,
                                (int64_t)draft->task.profile.task_lifetime_ms, event.actor};
    AUTO_JSON json_t *description = NULL;
    AUTO_TASK struct task stored = {0};
    AUTO_DB struct db *db = NULL;
    struct token token;

    if (!db_begin(store, &db, err) || !choose_inputs(db, draft, err) ||
        !choose_recipients(db, draft, err) || !insert(db, draft, err) ||
        !task_load(db, draft->task.id, &stored, err) ||
        !task_describe(db, &stored, &description, err) ||
        !audit_record(db, &event, json_copy(description), err) ||
        !token_issue(db, &agent, &token, err) || !add_notices(draft, description, err) ||
        !withhold_input_notices(&stored, draft->requester, json_object_get(description, "notices"),
                                err) ||
        !json_put(description, "agent_token", json_string(token.secret.text), err) ||
        !json_put(description, "agent_token_expires_at", json_integer(token.expires_at), err) ||
        !db_commit(db, err))
        return false;
    *out = TAKE(description);
    return true;
}

bool task_create(struct gateway *gateway, const struct principal *requester, json_t *order,
                 json_t **out, struct error *err)
{
    AUTO(draft_free) struct draft draft = {.requester = requester, .order = order};

    draft.task.id = draft.id.text;
    draft.task.tenant = requester->tenant;
    draft.task.requester = requester->user.text;
    if (!id_new("task", &draft.id, err) || !plan(gateway->store, &draft, err))
        return false;
    if (stage(gateway, &draft, err))
        return commit(gateway->store, &draft, out, err);
    if (err->kind == ERROR_BAD_INPUT &&
        withhold_input_findings(&draft.task, requester, draft.staging.findings, err))
        *out = json_pack("{sO}", "findings", draft.staging.findings);
    return false;
}
