#include "flow/tasks/task.h"

#include "flow/tasks/input.h"
#include "flow/tasks/terms.h"
#include "state/catalog/catalog.h"

void task_free(struct task *task)
{
    profile_free(&task->profile);
    policy_free(&task->policy);
    json_release(&task->inputs);
    json_release(&task->row);
}

static bool load_inputs(struct db *db, struct task *task, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    task->inputs = json_object();
    if (!db_all(db, &rows, err,
                "SELECT task_inputs.name, input, digest, terms_json, rows_blob, csv_blob,"
                " notices_json FROM task_inputs JOIN inputs ON inputs.id = input WHERE task = $1",
                task->id))
        return false;
    json_array_foreach (rows, i, row) {
        task->classification = classification_max(
            task->classification, terms_classification(json_object_get(row, "terms")));
        if (!json_put(task->inputs, json_get_text(row, "name"), json_incref(row), err))
            return false;
    }
    return true;
}

bool task_load(struct db *db, const char *id, struct task *out, struct error *err)
{
    if (!db_one(db, &out->row, err, "SELECT * FROM tasks WHERE id = $1", id))
        return false;
    const json_t *row = out->row;

    if (!row)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    out->id = json_get_text(row, "id");
    out->tenant = json_get_text(row, "tenant");
    out->requester = json_get_text(row, "requester");
    out->classification = classification_or(json_get_text(row, "classification"), CLASS_RESTRICTED);
    out->policy_version = (uint64_t)json_get_int(row, "policy_version");
    return catalog_profile(db, json_get_text(row, "profile_name"),
                           (uint64_t)json_get_int(row, "profile_version"), &out->profile, err) &&
           catalog_policy(db, out->tenant, json_get_text(row, "policy_name"), &out->policy_version,
                          &out->policy, err) &&
           load_inputs(db, out, err);
}

bool task_belongs_to(const struct task *task, const struct principal *caller)
{
    if (caller->roles & ROLE_AGENT)
        return strcmp(caller->task.text, task->id) == 0;
    return caller->roles & ROLE_REQUESTER && strcmp(caller->user.text, task->requester) == 0;
}

bool task_authorize(struct db *db, const struct task *task, const struct principal *user,
                    struct error *err)
{
    const char *name;
    json_t *entry;

    json_object_foreach (task->inputs, name, entry) {
        AUTO_JSON json_t *input = NULL;

        if (!input_authorize(db, user, json_get_text(entry, "input"), task->policy.name, &input,
                             err))
            return fail_as(err, err->kind == ERROR_NOT_FOUND ? ERROR_FORBIDDEN : err->kind,
                           "the input %s: %s", name, err->text);
    }
    if (!(user->roles & ROLE_PERSON) || strcmp(user->tenant, task->tenant) != 0 ||
        user->clearance < task->classification)
        return fail_as(err, ERROR_FORBIDDEN, "the task is %s, and you are not cleared for that",
                       classification_names[task->classification]);
    return true;
}

static bool policy_admits(const struct release_rules *rules, const struct principal *user)
{
    for (const char *const *group = rules->recipient_groups; group && *group; group++)
        if (json_array_has_text(user->groups, *group))
            return true;
    return rules->recipient_users ? names_find(rules->recipient_users, user->name) >= 0
                                  : !rules->recipient_groups;
}

const char *task_recipient_problem(const struct task *task, const struct principal *user)
{
    if (!(user->roles & ROLE_PERSON) || strcmp(user->tenant, task->tenant) != 0)
        return "is not an active user of this tenant";
    if (!(user->roles & ROLE_REVIEWER))
        return "does not have the role reviewer";
    if (user->clearance < task->classification)
        return "is not cleared for the task's classification";
    return policy_admits(&task->policy.release, user) ? NULL : "is not one that the policy allows";
}

bool task_open_staging(struct store *store, const struct task *task, bool with_csv,
                       struct staging *out, struct error *err)
{
    for (size_t i = 0; i < task->policy.input_count; i++) {
        json_t *entry = json_object_get(task->inputs, task->policy.inputs[i].name);
        struct staged_input *input = &out->inputs[out->count++];

        *input = (struct staged_input){
            .rows = -1, .csv = -1, .notices = json_incref(json_object_get(entry, "notices"))};
        if (!digest_parse(json_get_text(entry, "digest"), &input->digest))
            return fail(err, "the task lacks its input %s", task->policy.inputs[i].name);
        if (!blob_open(store, json_get_text(entry, "rows_blob"), &input->rows, err) ||
            (with_csv && !blob_open(store, json_get_text(entry, "csv_blob"), &input->csv, err)))
            return false;
    }
    return true;
}

/* One column of each row. */
static json_t *pluck(const json_t *rows, const char *column)
{
    json_t *values = json_array();

    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_array_append(values, json_object_get(json_array_get(rows, i), column)) != 0)
            json_release(&values);
    return values;
}

bool task_describe(struct db *db, const struct task *task, json_t **out, struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;
    AUTO_JSON json_t *jobs = NULL;
    AUTO_JSON json_t *inputs = json_object();
    const char *name;
    json_t *entry;

    json_object_foreach (task->inputs, name, entry)
        if (!json_put(inputs, name, json_incref(json_object_get(entry, "input")), err))
            return false;
    if (!db_all(db, &recipients, err,
                "SELECT name FROM task_recipients JOIN users ON users.id = recipient"
                " WHERE task = $1 ORDER BY name",
                task->id) ||
        !db_all(db, &jobs, err, "SELECT id FROM jobs WHERE task = $1 ORDER BY attempt", task->id))
        return false;
    *out = json_pack(
        "{ss so so ss sO so sI so sI}", "id", task->id, "profile",
        json_sprintf("%s@%llu", task->profile.name, (unsigned long long)task->profile.version),
        "policy",
        json_sprintf("%s@%llu", task->policy.name, (unsigned long long)task->policy_version),
        "classification", classification_names[task->classification], "inputs", inputs,
        "recipients", pluck(recipients, "name"), "attempts", (json_int_t)task->profile.attempts,
        "jobs", pluck(jobs, "id"), "created_at", (json_int_t)json_get_int(task->row, "created_at"));
    return *out || fail_memory(err);
}
