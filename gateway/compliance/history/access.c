#include "compliance/history/access.h"

void job_record_free(struct job_record *job_record)
{
    task_free(&job_record->task);
    json_release(&job_record->row);
}

static bool classify(struct db *db, const char *task, json_t *classes, struct error *err)
{
    enum classification class;

    return task_classify(db, task, &class, err) &&
           json_put(classes, task, json_string(classification_names[class]), err);
}

bool rows_classify(struct db *db, json_t *rows, struct error *err)
{
    AUTO_JSON json_t *classes = json_object(); /* by task */
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const char *task = json_get_text(row, "task");

        if (task &&
            !((json_object_get(classes, task) || classify(db, task, classes, err)) &&
              json_put(row, "classification", json_incref(json_object_get(classes, task)), err)))
            return false;
        json_object_del(row, "task");
    }
    return true;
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
