#include "compliance/history/access.h"

void job_record_free(struct job_record *job_record)
{
    task_free(&job_record->task);
    json_release(&job_record->row);
}

/* Adds the task to `known`, as {classification, is_cleared, is_reader}. */
static bool look_up_task(struct db *db, const struct principal *caller, const char *id,
                         json_t *known, struct error *err)
{
    AUTO_TASK struct task task = {0};

    return task_load_terms(db, id, &task, err) &&
           json_put(known, id,
                    json_pack("{ss sb sb}", "classification",
                              classification_names[task.classification], "is_cleared",
                              may_audit(&task, caller), "is_reader", is_reader_of(caller, &task)),
                    err);
}

/* The same for an input. */
static bool look_up_input(struct db *db, const struct principal *caller, const char *id,
                          json_t *known, struct error *err)
{
    AUTO_JSON json_t *input = NULL;

    return db_one(db, &input, err, "SELECT terms_json FROM inputs WHERE id = $1", id) &&
           json_put(known, id, json_pack("{sb}", "is_cleared", is_cleared_for_input(input, caller)),
                    err);
}

/* The details of an event that gives an upload's name or digest, or NULL. An export has the opening
 * as text, which may be damaged. */
static json_t *upload_details(const json_t *row)
{
    const json_t *opening = json_object_get(row, "opening");
    AUTO_JSON json_t *parsed = NULL;
    struct error ignored;

    if (names_find(NAMES("input-uploaded", "input-downloaded"), json_get_text(row, "type")) < 0)
        return NULL;
    if (json_is_string(opening) &&
        json_parse(slice_text(json_string_value(opening)), &parsed, &ignored))
        opening = parsed;
    return json_incref(json_object_get(opening, "details"));
}

bool rows_add_access(struct db *db, const struct principal *caller, json_t *rows, struct error *err)
{
    AUTO_JSON json_t *known = json_object();
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        AUTO_JSON json_t *upload = upload_details(row);
        const char *task = json_get_text(row, "task");
        const char *id = task ? task : json_get_text(upload, "input");

        if (id && !json_object_get(known, id) &&
            !(task ? look_up_task : look_up_input)(db, caller, id, known, err))
            return false;
        if (id && !json_put(row, "access", json_incref(json_object_get(known, id)), err))
            return false;
        json_object_del(row, "task");
    }
    return true;
}

bool is_above_clearance(const json_t *row)
{
    const json_t *access = json_object_get(row, "access");

    return access && !json_get_bool(access, "is_cleared");
}

const char *detail_withheld(const json_t *row)
{
    return json_text_is(json_object_get(row, "type"), "broker-called") &&
                   !json_get_bool(json_object_get(row, "access"), "is_reader")
               ? "parameters"
               : NULL;
}

bool job_record_open(struct store *store, const struct principal *caller, const char *id,
                     unsigned readers, struct job_record *out, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(
            db, &out->row, err,
            "SELECT jobs.id AS job, task, state, code, jobs.created_at,"
            " releases.id AS \"release\", revoked_at, revoked_reason, links.id AS link FROM jobs"
            " LEFT JOIN releases ON job = jobs.id"
            " LEFT JOIN links ON release_id = releases.id AND recipient = $3"
            " WHERE jobs.tenant = $2"
            " AND jobs.id IN ($1, (SELECT job FROM releases WHERE id = $1))",
            id, caller->tenant, caller->user.text) ||
        (out->row && !task_load(db, json_get_text(out->row, "task"), &out->task, err)))
        return false;
    if (!out->row ||
        !may_read_history(&out->task, caller, readers, json_get_text(out->row, "link")))
        return fail_as(err, ERROR_NOT_FOUND,
                       "there is no such job or release, or you are not cleared for it");
    json_object_del(out->row, "link");
    out->job = json_get_text(out->row, "job");
    out->release = json_get_text(out->row, "release");
    return true;
}
