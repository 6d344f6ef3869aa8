#include "records/access.h"

void dossier_free(struct dossier *dossier)
{
    task_free(&dossier->task);
    json_release(&dossier->row);
}

const char *const *classes_withheld(const struct principal *caller)
{
    return classification_names + caller->clearance + 1;
}

static bool may_read(const struct dossier *dossier, const struct principal *caller,
                     unsigned readers)
{
    unsigned roles = caller->roles & readers;

    return caller->clearance >= dossier->task.classification &&
           (roles & (ROLE_AUDITOR | ROLE_OWNER) ||
            (roles & ROLE_REQUESTER && task_belongs_to(&dossier->task, caller)) ||
            (roles & ROLE_REVIEWER && json_get_text(dossier->row, "link") &&
             !task_recipient_problem(&dossier->task, caller)));
}

bool dossier_open(struct store *store, const struct principal *caller, const char *id,
                  unsigned readers, struct dossier *out, struct error *err)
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
    if (!out->row || !may_read(out, caller, readers))
        return fail_as(err, ERROR_NOT_FOUND,
                       "there is no such job or release, or you are not cleared for it");
    json_object_del(out->row, "link");
    out->job = json_get_text(out->row, "job");
    out->release = json_get_text(out->row, "release");
    return true;
}
