#include "flow/orders/order.h"

#include "flow/access.h"
#include "flow/inputs/files.h"
#include "flow/orders/close.h"
#include "flow/orders/draft.h"
#include "inspection/brief.h"
#include "state/audit/audit.h"

enum { MAX_RECIPIENTS = 100 };

/* What a draft gains on its way into the store. It starts zeroed. */
struct making {
    json_t *recipients; /* their ids */
    struct blob rows[POLICY_MAX_INPUTS], csv[POLICY_MAX_INPUTS];
};

static void making_free(struct making *making)
{
    json_release(&making->recipients);
    for (size_t i = 0; i < POLICY_MAX_INPUTS; i++) {
        blob_free(&making->rows[i]);
        blob_free(&making->csv[i]);
    }
}

static bool add_recipient(struct db *db, const struct draft *draft, const char *name, json_t *ids,
                          struct error *err)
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
    return json_array_has_text(ids, user.user.text) ||
           json_push(ids, json_string(user.user.text), err);
}

static bool choose_recipients(struct db *db, const struct draft *draft, json_t **ids,
                              struct error *err)
{
    const json_t *names = json_object_get(draft->order, "recipients");

    json_release(ids);
    *ids = json_array();
    if ((names && !json_is_array(names)) || json_array_size(names) > MAX_RECIPIENTS)
        return fail_as(err, ERROR_INVALID, "\"recipients\" must list 1 to %d users",
                       MAX_RECIPIENTS);
    if (json_array_size(names) == 0)
        return add_recipient(db, draft, draft->requester->name, *ids, err) ||
               fail_within(err, "no recipient is named, so the report would be yours");
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!add_recipient(db, draft, json_string_value(json_array_get(names, i)), *ids, err))
            return false;
    return true;
}

static bool plan(struct store *store, struct draft *draft, struct making *making, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(store, &db, err) && draft_open(db, draft, err) &&
           choose_recipients(db, draft, &making->recipients, err);
}

static bool store_tables(struct store *store, const struct staging *staging, struct making *making,
                         struct error *err)
{
    for (size_t i = 0; i < staging->count; i++)
        if (!blob_put_file(store, staging->inputs[i].rows, &making->rows[i], err) ||
            !blob_put_file(store, staging->inputs[i].csv, &making->csv[i], err))
            return false;
    return true;
}

static bool insert(struct db *db, const struct draft *draft, const struct making *making,
                   struct error *err)
{
    const struct task *task = &draft->task;
    json_t *recipient;
    size_t i;

    if (!db_run(db, err,
                "INSERT INTO tasks (id, tenant, requester, profile_name, profile_version,"
                " policy_name, policy_version, classification, created_at, pseudonym_key)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                task->id, task->tenant, task->requester, task->profile.name,
                (int64_t)task->profile.version, task->policy.name, (int64_t)task->policy_version,
                classification_names[task->classification], clock_now(),
                draft->staging.key.text[0] ? draft->staging.key.text : NULL))
        return false;
    if (!files_insert(db, task, &draft->exports, &draft->staging, making->rows, making->csv, err))
        return false;
    if (!db_run(db, err,
                "UPDATE tasks SET brief_json = $2, expires_at = created_at + $3 WHERE id = $1",
                task->id, task->brief, (int64_t)task->profile.task_lifetime_ms))
        return false;
    json_array_foreach (making->recipients, i, recipient)
        if (!db_run(db, err, "INSERT INTO task_recipients (task, recipient) VALUES ($1, $2)",
                    task->id, json_string_value(recipient)))
            return false;
    return true;
}

/* This event can never be erased, so a person's words stay out of it. Receipts have them. */
static json_t *on_record(json_t *description)
{
    json_t *details = json_copy(description);

    for (const char *const *key = NAMES("title", "question", "parameters", "state", "closed_at");
         *key; key++)
        json_object_del(details, *key);
    return details;
}

/* Staging takes a while, so access is checked again in the transaction that relies on it. */
static bool commit(struct store *store, struct draft *draft, struct making *making, json_t **out,
                   struct error *err)
{
    struct audit_event event = {draft->task.tenant, "task-created", draft->requester->name, NULL};
    AUTO_JSON json_t *description = NULL;
    AUTO_TASK struct task stored = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_begin_on(store, NULL, &db, err) || !draft_check_again(db, draft, err) ||
        !choose_recipients(db, draft, &making->recipients, err) ||
        !insert(db, draft, making, err) || !task_load(db, draft->task.id, &stored, err) ||
        !task_describe(db, &stored, &description, err) ||
        !audit_record(db, &event, on_record(description), err) ||
        !task_issue_token(db, &stored, description, err) ||
        !draft_describe_inputs(draft, description, err) || !db_commit(db, err))
        return false;
    *out = TAKE(description);
    return true;
}

bool task_create(struct gateway *gateway, const struct principal *requester, json_t *order,
                 json_t **out, struct error *err)
{
    AUTO_DRAFT struct draft draft = {.requester = requester, .given = order};
    AUTO(making_free) struct making making = {0};

    return plan(gateway->store, &draft, &making, err) &&
           brief_accept(&gateway->inspector, &draft.task.policy, draft.order, &draft.task.brief,
                        err) &&
           draft_stage(gateway, &draft, true, out, err) &&
           store_tables(gateway->store, &draft.staging, &making, err) &&
           commit(gateway->store, &draft, &making, out, err);
}
