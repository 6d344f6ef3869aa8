#include "flow/tasks/task.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "flow/tasks/uploads.h"
#include "state/catalog/catalog.h"
#include "state/store/blob.h"
#include "state/store/row.h"

void task_free(struct task *task)
{
    profile_free(&task->profile);
    policy_free(&task->policy);
    principal_free(&task->requester_now);
    json_release(&task->inputs);
    json_release(&task->uploads);
    json_release(&task->brief);
    json_release(&task->row);
}

bool task_load_terms(struct db *db, const char *id, struct task *out, struct error *err)
{
    if (!db_one(db, &out->row, err, "SELECT * FROM tasks WHERE id = $1", id))
        return false;
    if (!out->row)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    struct row_reader reader = {.row = out->row};

    out->id = row_text(&reader, "id");
    out->tenant = row_text(&reader, "tenant");
    out->requester = row_text(&reader, "requester");
    out->brief = json_incref(row_json_or_null(&reader, "brief"));
    out->expires_at = row_int(&reader, "expires_at");
    out->closed_at = row_int_or_zero(&reader, "closed_at");
    out->classification =
        classification_or(json_get_text(out->row, "classification"), CLASS_RESTRICTED);
    return row_finish(&reader, "a task", err) && uploads_load(db, out, err);
}

bool task_load(struct db *db, const char *id, struct task *out, struct error *err)
{
    if (!task_load_terms(db, id, out, err))
        return false;
    const json_t *row = out->row;

    out->policy_version = (uint64_t)json_get_int(row, "policy_version");
    return catalog_profile(db, json_get_text(row, "profile_name"),
                           (uint64_t)json_get_int(row, "profile_version"), &out->profile, err) &&
           catalog_policy(db, out->tenant, json_get_text(row, "policy_name"), &out->policy_version,
                          &out->policy, err) &&
           brief_apply(&out->policy, out->brief, err) && uploads_declare(out, err) &&
           principal_by_id(db, out->requester, &out->requester_now, err);
}

bool task_list(struct db *db, const struct principal *requester, struct page *page, json_t **out,
               struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT id, created_at, (SELECT id FROM jobs WHERE task = tasks.id"
                " ORDER BY attempt DESC LIMIT 1) AS last_job FROM tasks"
                " WHERE requester = $1 AND (created_at, id) < ($2, $3)"
                " ORDER BY created_at DESC, id DESC LIMIT $4",
                requester->user.text, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    return true;
}

bool task_recipients(struct db *db, const struct task *task, json_t **out, struct error *err)
{
    return db_all(db, out, err,
                  "SELECT id, name FROM task_recipients JOIN users ON users.id = recipient"
                  " WHERE task = $1 ORDER BY name",
                  task->id);
}

struct secret task_pseudonym_key(const struct task *task)
{
    struct secret key = {""};
    const char *text = json_get_text(task->row, "pseudonym_key");

    snprintf(key.text, sizeof key.text, "%s", text ? text : "");
    return key;
}

bool task_open_staging(struct store *store, const struct task *task, bool with_csv,
                       struct staging *out, struct error *err)
{
    json_t *upload;
    size_t at;

    out->key = task_pseudonym_key(task);
    out->files = json_array();
    json_array_foreach (task->uploads, at, upload) {
        json_t *settings = json_object_get(upload, "settings");

        if (!json_push(out->files,
                       json_pack("{ss ss sO*}", "name", json_get_text(upload, "name"), "digest",
                                 json_get_text(upload, "digest"), "settings",
                                 json_is_object(settings) ? settings : NULL),
                       err))
            return false;
    }
    for (size_t i = 0; i < task->policy.input_count; i++) {
        json_t *entry = json_object_get(task->inputs, task->policy.inputs[i].name);
        struct staged_input *input = &out->inputs[out->count++];

        *input = (struct staged_input){
            .rows = -1, .csv = -1, .notices = json_incref(json_object_get(entry, "notices"))};
        if (!entry)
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

const char *task_state(const struct task *task)
{
    if (task->closed_at)
        return "closed";
    return task->expires_at > clock_now() ? "open" : "expired";
}

bool task_add_brief(const struct task *task, json_t *out, struct error *err)
{
    json_t *values = json_object_get(task->brief, "parameters");
    json_t *members = json_pack("{ss? ss? so}", "title", json_get_text(task->brief, "title"),
                                "question", json_get_text(task->brief, "question"), "parameters",
                                values ? json_deep_copy(values) : json_object());

    return json_object_update_new(out, members) == 0 || fail_memory(err);
}

bool task_describe(struct db *db, const struct task *task, json_t **out, struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;
    AUTO_JSON json_t *jobs = NULL;
    AUTO_JSON json_t *inputs = files_by_input(task->uploads, "input");

    if (!task_recipients(db, task, &recipients, err) ||
        !db_all(db, &jobs, err, "SELECT id FROM jobs WHERE task = $1 ORDER BY attempt", task->id))
        return false;
    *out = json_pack(
        "{ss so so ss sO so sI so ss sI sI so?}", "id", task->id, "profile",
        json_sprintf("%s@%llu", task->profile.name, (unsigned long long)task->profile.version),
        "policy",
        json_sprintf("%s@%llu", task->policy.name, (unsigned long long)task->policy_version),
        "classification", classification_names[task->classification], "inputs", inputs,
        "recipients", pluck(recipients, "name"), "attempts", (json_int_t)task->profile.attempts,
        "jobs", pluck(jobs, "id"), "state", task_state(task), "created_at",
        (json_int_t)json_get_int(task->row, "created_at"), "expires_at",
        (json_int_t)task->expires_at, "closed_at",
        task->closed_at ? json_integer(task->closed_at) : NULL);
    return task_add_brief(task, *out, err);
}
