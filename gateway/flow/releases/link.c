#include "flow/releases/link.h"

#include "flow/access.h"

#define FROM_LINKS                                                                                 \
    " FROM links JOIN releases ON releases.id = release_id JOIN jobs ON jobs.id = job"

void link_free(struct link *link)
{
    task_free(&link->task);
    json_release(&link->row);
}

bool link_authorize(struct db *db, const struct principal *caller, const char *id, struct link *out,
                    struct error *err)
{
    AUTO_PRINCIPAL struct principal recipient = {0};

    if (!db_one(db, &out->row, err,
                "SELECT links.id, release_id, job, task, expires_at, revoked_at" FROM_LINKS
                " WHERE links.id = $1 AND recipient = $2",
                id, caller->roles & ROLE_PERSON ? caller->user.text : NULL))
        return false;
    /* The caller's permissions are read again, in the transaction that relies on it. */
    if (out->row && !(task_load(db, json_get_text(out->row, "task"), &out->task, err) &&
                      principal_by_id(db, caller->user.text, &recipient, err)))
        return false;
    if (!out->row || !may_download(&out->task, &recipient))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such link, or it is not yours");
    out->id = json_get_text(out->row, "id");
    out->release = json_get_text(out->row, "release_id");
    out->job = json_get_text(out->row, "job");
    out->expires_at = json_get_int(out->row, "expires_at");
    if (!json_is_null(json_object_get(out->row, "revoked_at")))
        return fail_as(err, ERROR_GONE, "this release was revoked");
    out->is_expired = clock_now() >= out->expires_at;
    return !out->is_expired ||
           fail_as(err, ERROR_GONE, "this link expired at %s", clock_format(out->expires_at).text);
}

bool link_file(struct db *db, const struct link *link, const char *name, json_t **out,
               struct error *err)
{
    return db_one(
               db, out, err,
               "SELECT name, digest, size FROM release_files WHERE release_id = $1 AND name = $2",
               link->release, name) &&
           (*out || fail_as(err, ERROR_NOT_FOUND, "the release has no such file"));
}

/* Fills in the row, or says that the caller may no longer see it. */
static bool complete(struct db *db, const struct principal *caller, json_t *row, bool *is_visible,
                     struct error *err)
{
    AUTO_TASK struct task task = {0};
    json_t *files;

    if (!task_load(db, json_get_text(row, "task"), &task, err))
        return false;
    *is_visible = may_download(&task, caller);
    return json_put(row, "renewable", json_boolean(task.policy.release.renewable), err) &&
           json_put(row, "classification", json_string(classification_names[task.classification]),
                    err) &&
           db_all(db, &files, err,
                  "SELECT release_files.name, size, digest,"
                  " NULLIF(CAST($3 AS BIGINT), 0) - COALESCE(used, 0) AS downloads_left"
                  " FROM release_files LEFT JOIN link_downloads"
                  " ON link = $2 AND link_downloads.name = release_files.name"
                  " WHERE release_id = $1 ORDER BY position",
                  json_get_text(row, "id"), json_get_text(row, "link"),
                  (int64_t)task.policy.release.max_downloads) &&
           json_put(row, "files", files, err);
}

bool link_list(struct db *db, const struct principal *caller, struct page *page, json_t **out,
               struct error *err)
{
    bool is_visible;

    if (!db_all(db, out, err,
                "SELECT release_id AS id, links.id AS link, job, task, links.created_at,"
                " expires_at" FROM_LINKS " WHERE recipient = $1 AND revoked_at IS NULL"
                " AND (links.created_at, release_id) < ($2, $3)"
                " ORDER BY links.created_at DESC, release_id DESC LIMIT $4",
                caller->user.text, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, *out);
    for (size_t i = json_array_size(*out); i-- > 0;) {
        if (!complete(db, caller, json_array_get(*out, i), &is_visible, err))
            return false;
        if (!is_visible)
            json_array_remove(*out, i);
    }
    return true;
}
