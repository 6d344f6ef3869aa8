#include "flow/releases/link.h"

#include <stdio.h>

#include "flow/access.h"
#include "state/store/row.h"

#define SELECT_LINKS                                                                               \
    "SELECT release_id AS id, links.id AS link, job, task, links.created_at, expires_at,"          \
    " revoked_at, is_for_readers FROM links JOIN releases ON releases.id = release_id"             \
    " JOIN jobs ON jobs.id = job WHERE recipient = $1"

void link_free(struct link *link)
{
    task_free(&link->task);
    json_release(&link->row);
}

/* Fills in the link from its `row`. */
static bool read_link(struct db *db, struct link *link, struct error *err)
{
    struct row_reader reader = {.row = link->row};
    const char *task = row_text(&reader, "task");

    link->id = row_text(&reader, "link");
    link->release = row_text(&reader, "id");
    link->job = row_text(&reader, "job");
    link->released_at = row_int(&reader, "created_at");
    link->expires_at = row_int(&reader, "expires_at");
    link->revoked_at = row_int_or_zero(&reader, "revoked_at");
    link->is_for_readers = row_int(&reader, "is_for_readers") != 0;
    return row_finish(&reader, "a link", err) && task_load(db, task, &link->task, err);
}

static bool fail_unknown(struct error *err)
{
    return fail_as(err, ERROR_NOT_FOUND, "there is no such link, or it is not yours");
}

bool link_authorize(struct db *db, const struct principal *caller, const char *id, struct link *out,
                    struct error *err)
{
    AUTO_PRINCIPAL struct principal recipient = {0};

    /* It was made for this person. An agent carries its requester's id, and has no links. */
    if (!(caller->roles & ROLE_PERSON))
        return fail_unknown(err);
    if (!db_one(db, &out->row, err, SELECT_LINKS " AND links.id = $2", caller->user.text, id))
        return false;
    if (!out->row)
        return fail_unknown(err);

    /* They may still have it. Their permissions are read in the transaction that relies on them. */
    if (!read_link(db, out, err) || !principal_by_id(db, caller->user.text, &recipient, err))
        return false;
    if (!may_open_link(&out->task, &recipient, out->is_for_readers))
        return fail_unknown(err);

    /* It has not ended. */
    if (out->revoked_at)
        return fail_as(err, ERROR_GONE, "this release was revoked");
    out->is_expired = clock_now() >= out->expires_at;
    return !out->is_expired ||
           fail_as(err, ERROR_GONE, "this link expired at %s", clock_format(out->expires_at).text);
}

bool link_find(struct store *store, const struct principal *caller, const char *release,
               struct id *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, &row, err, "SELECT id FROM links WHERE release_id = $1 AND recipient = $2",
                release, caller->user.text))
        return false;
    snprintf(out->text, sizeof out->text, "%s", row ? json_get_text(row, "id") : "");
    return true;
}

bool link_set_expiry(struct db *db, struct link *link, int64_t expires_at, struct error *err)
{
    link->expires_at = expires_at;
    return db_run(db, err, "UPDATE links SET expires_at = $2 WHERE id = $1", link->id, expires_at);
}

uint64_t link_downloads_left(const struct link *link, int64_t used)
{
    uint64_t limit = link->task.policy.release.max_downloads;

    return limit > (uint64_t)used ? limit - (uint64_t)used : 0;
}

static bool add_file(const struct link *link, const json_t *row, json_t *files, struct error *err)
{
    struct row_reader reader = {.row = row};
    const char *name = row_text(&reader, "name"), *digest = row_text(&reader, "digest");
    json_int_t size = row_int(&reader, "size");
    json_int_t left = (json_int_t)link_downloads_left(link, row_int_or_zero(&reader, "used"));
    bool is_original = row_int(&reader, "is_original") != 0;

    return row_finish(&reader, "a released file", err) &&
           json_push(files,
                     json_pack("{ss sI ss sb so}", "name", name, "size", size, "digest", digest,
                               "original", is_original, "downloads_left",
                               link->task.policy.release.max_downloads ? json_integer(left)
                                                                       : json_null()),
                     err);
}

bool link_files(struct db *db, const struct link *link, json_t **out, struct error *err)
{
    AUTO_JSON json_t *files = json_array();
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(
            db, &rows, err,
            "SELECT release_files.name, size, digest, is_original, used FROM release_files"
            " LEFT JOIN link_downloads ON link = $2 AND link_downloads.name = release_files.name"
            " WHERE release_id = $1 ORDER BY position",
            link->release, link->id))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!add_file(link, json_array_get(rows, i), files, err))
            return false;
    *out = TAKE(files);
    return true;
}

/* Leaves out a link that the caller may no longer open. */
static bool add_entry(struct db *db, const struct principal *caller, json_t *row, json_t *entries,
                      struct error *err)
{
    AUTO_LINK struct link link = {.row = json_incref(row)};
    json_t *files;

    if (!read_link(db, &link, err))
        return false;
    if (!may_open_link(&link.task, caller, link.is_for_readers))
        return true;
    return link_files(db, &link, &files, err) &&
           json_push(entries,
                     json_pack("{ss ss ss ss ss sI sI sb so}", "id", link.release, "link", link.id,
                               "job", link.job, "task", link.task.id, "classification",
                               classification_names[link.task.classification], "created_at",
                               (json_int_t)link.released_at, "expires_at",
                               (json_int_t)link.expires_at, "renewable",
                               link.task.policy.release.renewable, "files", files),
                     err);
}

bool link_list(struct db *db, const struct principal *caller, struct page *page, json_t **out,
               struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                SELECT_LINKS " AND revoked_at IS NULL AND (links.created_at, release_id) < ($2, $3)"
                             " ORDER BY links.created_at DESC, release_id DESC LIMIT $4",
                caller->user.text, page->before, page->before_id.text, page->limit + 1))
        return false;
    page_trim(page, rows);
    *out = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!add_entry(db, caller, json_array_get(rows, i), *out, err))
            return false;
    return true;
}
