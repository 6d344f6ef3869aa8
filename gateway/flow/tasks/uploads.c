#include "flow/tasks/uploads.h"

#include "common/crypto/digest.h"
#include "common/policy/resolve.h"
#include "flow/tasks/terms.h"
#include "inspection/evidence.h"

bool uploads_add(struct task *task, json_t *upload, struct error *err)
{
    const char *name = json_get_text(upload, "name");

    task->classification = classification_max(
        task->classification, terms_classification(json_object_get(upload, "terms")));
    return json_push(task->uploads, json_incref(upload), err) &&
           (json_object_get(task->inputs, name) ||
            json_put(task->inputs, name, json_incref(upload), err));
}

void uploads_reset(struct task *task)
{
    json_release(&task->inputs);
    json_release(&task->uploads);
    task->inputs = json_object();
    task->uploads = json_array();
}

bool uploads_load(struct db *db, struct task *task, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    uploads_reset(task);
    if (!db_all(db, &rows, err,
                "SELECT t.name, input, inputs.name AS file, digest, terms_json,"
                " users.name AS uploader, rows_blob, csv_blob, notices_json, t.settings_json,"
                " layout_json, fields_json FROM task_inputs t JOIN inputs ON inputs.id = input"
                " JOIN users ON users.id = uploader WHERE task = $1 ORDER BY t.name, file_number",
                task->id))
        return false;
    json_array_foreach (rows, i, row)
        if (!uploads_add(task, row, err))
            return false;
    return true;
}

/* An example is a value from the file, so it is kept with the settings, and disposed of with them.
 */
static bool add_examples(json_t *fields, const json_t *settings, struct error *err)
{
    json_t *field;
    size_t i;

    json_array_foreach (fields, i, field) {
        const json_t *given =
            json_object_get(json_object_get(settings, "fields"), json_get_text(field, "name"));

        if (upload_member(given, "example") &&
            !json_put(field, "example", json_incref(upload_member(given, "example")), err))
            return false;
    }
    return true;
}

bool uploads_declare(struct task *task, struct error *err)
{
    AUTO_JSON json_t *found = json_object();
    json_t *upload;
    size_t i;

    if (!task->policy.takes_any_inputs)
        return true;
    json_array_foreach (task->uploads, i, upload) {
        const char *name = json_get_text(upload, "name");

        if ((!json_object_get(found, name) &&
             !json_put(found, name,
                       json_pack("{so}", "fields", json_deep_copy(upload_member(upload, "fields"))),
                       err)) ||
            !add_examples(json_object_get(json_object_get(found, name), "fields"),
                          upload_member(upload, "settings"), err))
            return false;
    }
    return policy_declare_inputs(&task->policy, found, err);
}

json_t *uploads_describe(const json_t *upload)
{
    AUTO_JSON json_t *out =
        json_pack("{sO sO sO}", "name", upload_member(upload, "name"), "id",
                  upload_member(upload, "input"), "digest", upload_member(upload, "digest"));
    AUTO_JSON json_t *found = json_pack("{sO* sO*}", "layout", upload_member(upload, "layout"),
                                        "fields", upload_member(upload, "fields"));
    struct digest digest;
    struct error err;

    if (upload_member(upload, "settings") &&
        !json_put(out, "settings", settings_on_record(upload_member(upload, "settings")), &err))
        return NULL;
    if (upload_member(upload, "layout") &&
        !(digest_json(found, &digest, &err) &&
          json_put(out, "found", json_string(digest_format(&digest).text), &err)))
        return NULL;
    return TAKE(out);
}
