#include "compliance/history/access.h"

#include "flow/lifecycle/dependencies.h"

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

static bool may_read_reason(struct db *db, const struct principal *caller, const char *subject,
                            bool *out, struct error *err)
{
    AUTO_JSON json_t *classes = NULL;
    json_t *row;
    size_t i;

    if (!db_all(
            db, &classes, err,
            "WITH concerned AS (SELECT task FROM jobs WHERE tenant = $2 AND id IN (SELECT $1"
            " UNION ALL SELECT job FROM job_dependencies WHERE name = " RECALLED_NAME(
                "$1") "))"
                      " SELECT classification, NULL AS terms_json FROM tasks"
                      " WHERE id IN (SELECT task FROM concerned)"
                      " UNION SELECT NULL, terms_json FROM inputs WHERE tenant = $2 AND (id = $1"
                      " OR digest = $1 OR id IN (SELECT input FROM task_inputs JOIN concerned "
                      "USING (task)))",
            subject, caller->tenant))
        return false;
    *out = true;
    json_array_foreach (classes, i, row) {
        const char *class = json_get_text(row, "classification");

        *out &= class ? caller->clearance >= classification_or(class, CLASS_RESTRICTED)
                      : is_cleared_for_input(row, caller);
    }
    return true;
}

bool reason_withhold(struct db *db, const struct principal *caller, json_t *row,
                     const char *subject, struct error *err)
{
    bool may_read;

    return may_read_reason(db, caller, json_get_text(row, subject), &may_read, err) &&
           (may_read || json_put(row, "reason", json_string("(above your clearance)"), err));
}

bool reasons_withhold(struct db *db, const struct principal *caller, json_t *rows,
                      const char *subject, struct error *err)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!reason_withhold(db, caller, json_array_get(rows, i), subject, err))
            return false;
    return true;
}

/* An export has the opening as text, which may be damaged. */
static json_t *details_of(const json_t *row)
{
    const json_t *opening = json_object_get(row, "opening");
    AUTO_JSON json_t *parsed = NULL;
    struct error ignored;

    if (json_is_string(opening) &&
        json_parse(slice_text(json_string_value(opening)), &parsed, &ignored))
        opening = parsed;
    return json_incref(json_object_get(opening, "details"));
}

static bool guard_reason(struct db *db, const struct principal *caller, const json_t *details,
                         json_t *row, struct error *err)
{
    const char *const *kind =
        NAMES(DEPENDENCY_INPUT, DEPENDENCY_POLICY, DEPENDENCY_ENVIRONMENT, DEPENDENCY_VALIDATOR);
    bool may_read;

    while (*kind && !json_get_text(details, *kind))
        kind++;
    return !*kind || !json_get_text(details, "reason") ||
           (may_read_reason(db, caller, json_get_text(details, *kind), &may_read, err) &&
            json_put(row, "access",
                     json_pack("{sb sb}", "is_cleared", true, "hides_reason", !may_read), err));
}

bool rows_add_access(struct db *db, const struct principal *caller, json_t *rows, struct error *err)
{
    AUTO_JSON json_t *known = json_object();
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const char *task = json_get_text(row, "task");
        AUTO_JSON json_t *details = task ? NULL : details_of(row);
        bool names_upload = names_find(NAMES("input-uploaded", "input-downloaded"),
                                       json_get_text(row, "type")) >= 0;
        const char *id = names_upload && !task ? json_get_text(details, "input") : task;

        if (id && !json_object_get(known, id) &&
            !(task ? look_up_task : look_up_input)(db, caller, id, known, err))
            return false;
        if (!(id ? json_put(row, "access", json_incref(json_object_get(known, id)), err)
                 : guard_reason(db, caller, details, row, err)))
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
    if (json_get_bool(json_object_get(row, "access"), "hides_reason"))
        return "reason";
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
