#include "flow/inputs/files.h"

#include "flow/access.h"
#include "flow/inputs/input.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/tasks/uploads.h"

static bool check_names(const struct policy *policy, json_t *given, struct error *err)
{
    const char *name;
    json_t *files;

    if (given && !json_is_object(given))
        return fail_as(err, ERROR_INVALID, "\"inputs\" must map each input's name to its id");
    if (json_object_size(given) > POLICY_MAX_INPUTS)
        return fail_as(err, ERROR_INVALID, "a task has at most %d inputs", POLICY_MAX_INPUTS);
    json_object_foreach (given, name, files) {
        if (!policy->takes_any_inputs && !policy_input(policy, name))
            return fail_as(err, ERROR_INVALID, "the policy %s has no input \"%.64s\"", policy->name,
                           name);
        if (!name_is_valid(name))
            return fail_as(err, ERROR_INVALID, "an input's name must be " NAME_RULE);
    }
    for (size_t i = 0; i < policy->input_count; i++)
        if (!json_object_get(given, policy->inputs[i].name))
            return fail_as(err, ERROR_INVALID, "\"inputs\" needs an id for \"%s\"",
                           policy->inputs[i].name);
    return true;
}

/* Settings in the order are the requester's own. Without any, the upload's hold, and count for as
 * much as the reader who gave them. */
static bool choose_settings(json_t *upload, json_t *settings, const struct principal *requester,
                            struct error *err)
{
    bool may_read = may_read_input(upload, requester);

    if (settings && !may_read)
        return fail_as(err, ERROR_FORBIDDEN,
                       "only a reader of an input can say how it is read. Ask %s, who uploaded it, "
                       "to give the settings with `lazaret input settings`",
                       json_get_text(upload, "uploader"));
    return json_put(upload, "may_read", json_boolean(may_read), err) &&
           (!settings || (json_put(upload, "settings", json_incref(settings), err) &&
                          json_put(upload, "settings_by", json_string(requester->name), err)));
}

static bool choose_file(struct db *db, struct task *task, const struct principal *requester,
                        const char *name, json_t *file, struct error *err)
{
    const char *id = json_string_value(file);
    AUTO_JSON json_t *upload = NULL;
    json_t *settings = NULL;

    if (!id && json_unpack(file, "{ss s?o !}", "input", &id, "settings", &settings) != 0)
        return fail_as(
            err, ERROR_INVALID,
            "\"inputs\" needs an id for \"%s\", or {input, settings}, or a list of those", name);
    if (json_array_size(task->uploads) == EXPORTS_MAX)
        return fail_as(err, ERROR_INVALID, EXPORTS_TOO_MANY, EXPORTS_MAX);
    if (!input_authorize(db, requester, id, task->policy.name, &upload, err) ||
        !dependencies_check_input(db, id, err) ||
        !choose_settings(upload, settings, requester, err))
        return fail_within(err, "the input %s", name);
    return json_put(upload, "input", json_string(id), err) &&
           json_put(upload, "file", json_incref(json_object_get(upload, "name")), err) &&
           json_put(upload, "name", json_string(name), err) && uploads_add(task, upload, err);
}

/* Rows that the requester knows could fill up a small group of another's file, and then be
 * subtracted from its total. */
static bool check_mixing(const struct task *task, struct error *err)
{
    json_t *upload;
    size_t i;

    json_array_foreach (task->uploads, i, upload) {
        const char *name = json_get_text(upload, "name");
        const json_t *first = json_object_get(task->inputs, name);
        bool may_read = json_get_bool(upload, "may_read");

        if (may_read != json_get_bool(first, "may_read") ||
            !(may_read ||
              json_equal(upload_member(upload, "uploader"), upload_member(first, "uploader"))))
            return fail_as(
                err, ERROR_FORBIDDEN,
                "the input %s: a file that you may not read can be joined only to others "
                "that you may not read, from the same uploader",
                name);
    }
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool files_choose(struct db *db, struct task *task, const struct principal *requester,
                  json_t *given, struct error *err)
{
    const char *names[POLICY_MAX_INPUTS], *name;
    size_t count = 0;
    json_t *files;

    uploads_reset(task);
    if (!check_names(&task->policy, given, err))
        return false;
    json_object_foreach (given, name, files)
        names[count++] = name;
    qsort(names, count, sizeof *names, by_text);
    for (size_t i = 0; i < count; i++) {
        files = json_object_get(given, names[i]);
        size_t listed = json_array_size(files);

        for (size_t at = 0; at == 0 || at < listed; at++)
            if (!choose_file(db, task, requester, names[i],
                             listed ? json_array_get(files, at) : files, err))
                return false;
    }
    return check_mixing(task, err) && may_use_task(task, requester, err);
}

bool files_open(struct store *store, const json_t *upload, const char *digest,
                struct exports *exports, struct export_file **out, struct error *err)
{
    json_t *settings = upload_member(upload, "settings");

    if (!exports_add(exports, json_get_text(upload, "name"), out, err))
        return false;
    struct export_file *file = *out;

    file->file_name = json_get_text(upload, "file");
    file->is_readable = json_get_bool(upload, "may_read");
    file->is_settled_by_holder =
        json_equal(upload_member(upload, "settings_by"), json_object_get(upload, "uploader"));
    if (!json_is_object(settings) || json_object_size(settings))
        file->settings = json_incref(settings);
    file->layout = json_incref(upload_member(upload, "layout"));
    return blob_open(store, digest, &file->fd, err);
}

static json_t *found_fields(const struct policy *policy, const char *name)
{
    json_t *input = json_object_get(json_object_get(policy->document, "inputs"), name);
    json_t *fields = json_deep_copy(json_object_get(input, "fields"));

    for (size_t i = 0; i < json_array_size(fields); i++)
        json_object_del(json_array_get(fields, i), "example");
    return fields;
}

bool files_insert(struct db *db, const struct task *task, const struct exports *exports,
                  const struct staging *staging, const struct blob *rows, const struct blob *csv,
                  struct error *err)
{
    AUTO_JSON json_t *none = json_array();

    for (size_t i = 0; i < exports->count; i++) {
        const struct export_file *file = &exports->files[i];
        size_t at = (size_t)(policy_input(&task->policy, file->input) - task->policy.inputs);
        bool is_first = file->number <= 1;
        AUTO_JSON json_t *fields =
            is_first && file->layout ? found_fields(&task->policy, file->input) : NULL;

        if (!blob_record(db, &rows[at], err) || !blob_record(db, &csv[at], err) ||
            !db_run(db, err,
                    "INSERT INTO task_inputs (task, name, file_number, input, rows_blob, csv_blob,"
                    " notices_json, settings_json, layout_json, fields_json)"
                    " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
                    task->id, file->input, is_first ? 1 : (int64_t)file->number,
                    json_get_text(json_array_get(task->uploads, i), "input"), rows[at].name.text,
                    csv[at].name.text, is_first ? staging->inputs[at].notices : none,
                    file->settings, file->layout, fields))
            return false;
    }
    return true;
}

/* Staged copies are for a sandbox, and no sandbox gets a row of such an input. */
static bool leave_out_aggregate_only(const struct policy *policy, json_t *files, struct error *err)
{
    for (size_t i = json_array_size(files); i-- > 0;) {
        struct slice file = slice_text(json_get_text(json_array_get(files, i), "name"));

        slice_strip_suffix(&file, SLICE(STAGED_SUFFIX));
        for (size_t j = 0; j < policy->input_count; j++)
            if (policy->inputs[j].aggregate_only && slice_is(file, policy->inputs[j].name)) {
                json_array_remove(files, i);
                break;
            }
    }
    return json_array_size(files) || !policy->input_count ||
           fail_as(err, ERROR_FORBIDDEN,
                   "the task's inputs are aggregateOnly, so no sandbox may have their rows. Use a "
                   "table with totals");
}

/* That a blob is there says nothing: another input may have the same bytes. */
bool files_list_staged(struct db *db, const struct task *task, json_t **out, struct error *err)
{
    if (!db_all(db, out, err,
                "SELECT name || '" STAGED_SUFFIX "' AS name, input, digest, size FROM task_inputs t"
                " JOIN blobs ON digest = csv_blob WHERE task = $1 AND file_number = 1"
                " AND NOT EXISTS (SELECT 1 FROM task_inputs s JOIN disposals ON subject = s.input"
                " WHERE s.task = t.task AND disposed_at IS NOT NULL) ORDER BY 1",
                task->id))
        return false;
    if (json_array_size(*out) != task->policy.input_count)
        return fail_as(err, ERROR_GONE, "the task's inputs have been disposed of");
    for (size_t i = 0; i < json_array_size(task->uploads); i++)
        if (!dependencies_check_input(db, json_get_text(json_array_get(task->uploads, i), "input"),
                                      err))
            return false;
    return leave_out_aggregate_only(&task->policy, *out, err);
}
