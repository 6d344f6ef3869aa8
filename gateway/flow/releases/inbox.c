#include "flow/releases/inbox.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "inspection/plan.h"
#include "state/store/row.h"

/* What is withdrawn or erased leaves nothing to read. The || keeps the planner to the job's index.
 */
#define UNREAD                                                                                     \
    "CASE WHEN revoked_at IS NULL AND EXISTS (SELECT 1 FROM release_files"                         \
    " WHERE release_files.release_id = releases.id) AND NOT EXISTS (SELECT 1 FROM audit_details"   \
    " WHERE audit_details.job = releases.job AND actor || '' = $2"                                 \
    " AND type IN ('viewed', 'downloaded')) THEN 1 ELSE 0 END"
#define SELECT_RECEIVED                                                                            \
    "SELECT links.id AS link, release_id, links.created_at, " UNREAD " AS is_unread"               \
    " FROM links JOIN releases ON releases.id = release_id WHERE recipient = $1"                   \
    " AND links.created_at >= $3 AND links.created_at < $4 AND ($5 = 0 OR " UNREAD " = 1)"

bool job_has_report(const struct job *job)
{
    const json_t *file;
    size_t i;

    json_array_foreach (json_object_get(job->verdict, "deliverables"), i, file)
        if (!json_get_bool(file, "original"))
            return job->tables_blob != NULL;
    return false;
}

void received_free(struct received *received)
{
    link_free(&received->link);
    job_free(&received->job);
    *received = (struct received){0};
}

bool received_open(struct db *db, const struct principal *caller, const char *link,
                   struct received *out, struct error *err)
{
    struct error refusal;
    bool is_open = link_authorize(db, caller, link, &out->link, &refusal);

    if ((is_open || refusal.kind == ERROR_GONE) &&
        (!job_load(db, out->link.job, &out->job, err) ||
         (out->link.task.policy.takes_plans &&
          !plan_apply(&out->link.task.policy, json_object_get(out->job.source, "plan"), err))))
        return false;
    if (!is_open)
        *err = refusal;
    return is_open;
}

/* Each row has `link`, `release_id`, `created_at` and `is_unread`. */
static bool select_links(struct db *db, const struct principal *caller,
                         const struct inbox_walk *walk, json_t **rows, struct error *err)
{
    const struct page *page = &walk->page;

    if (walk->is_towards_newer)
        return db_all(db, rows, err,
                      SELECT_RECEIVED " AND (links.created_at, release_id) >= ($6, $7)"
                                      " ORDER BY links.created_at, release_id LIMIT $8",
                      caller->user.text, caller->name, walk->since, walk->until, walk->wants_unread,
                      page->before, page->before_id.text, INBOX_MAX_SCANNED + 1);
    return db_all(db, rows, err,
                  SELECT_RECEIVED " AND (links.created_at, release_id) < ($6, $7)"
                                  " ORDER BY links.created_at DESC, release_id DESC LIMIT $8",
                  caller->user.text, caller->name, walk->since, walk->until, walk->wants_unread,
                  page->before, page->before_id.text, INBOX_MAX_SCANNED + 1);
}

static bool entry_of(struct db *db, const struct principal *caller, const json_t *row,
                     inbox_entry_fn *make_entry, void *context, json_t **entry, struct error *err)
{
    AUTO_RECEIVED struct received received = {0};
    struct row_reader reader = {.row = row};
    const char *link = row_text(&reader, "link");
    bool is_unread = row_int(&reader, "is_unread") != 0;

    if (!row_finish(&reader, "a link", err))
        return false;
    if (!received_open(db, caller, link, &received, err) && err->kind != ERROR_GONE)
        return err->kind == ERROR_NOT_FOUND;
    return make_entry(context, db, &received.link, entry, err) &&
           (!*entry || json_put(*entry, "is_unread", json_boolean(is_unread), err));
}

bool inbox_list(struct db *db, const struct principal *caller, struct inbox_walk *walk,
                inbox_entry_fn *make_entry, void *context, json_t **out, struct error *err)
{
    AUTO_JSON json_t *entries = json_array();
    AUTO_JSON json_t *rows = NULL;
    struct page *page = &walk->page;
    size_t next = 0;

    if (!select_links(db, caller, walk, &rows, err))
        return false;
    for (; next < json_array_size(rows) && next < INBOX_MAX_SCANNED; next++) {
        AUTO_JSON json_t *entry = NULL;
        size_t found = json_array_size(entries);

        if (!entry_of(db, caller, json_array_get(rows, next), make_entry, context, &entry, err))
            return false;
        if (entry && found == (size_t)page->limit)
            break;
        if (entry && json_array_insert(entries, walk->is_towards_newer ? 0 : found, entry) < 0)
            return fail_memory(err);
    }
    if ((page->has_next = next < json_array_size(rows))) {
        const json_t *above = json_array_get(rows, walk->is_towards_newer ? next : next - 1);

        page->before = json_get_int(above, "created_at");
        snprintf(page->before_id.text, sizeof page->before_id.text, "%s",
                 json_get_text(above, "release_id"));
    }
    *out = TAKE(entries);
    return true;
}

static const json_t *planned(const struct received *received, const char *key)
{
    return json_object_get(json_object_get(received->job.source, "plan"), key);
}

/* Of the tables whose columns were found by their queries. */
static bool has_same_columns(const struct received *a, const struct received *b)
{
    json_t *first = json_object_get(a->job.verdict, "fields"), *fields;
    const json_t *second = json_object_get(b->job.verdict, "fields");
    const char *table;

    json_object_foreach (first, table, fields) {
        const json_t *others = json_object_get(second, table);

        if (json_array_size(fields) != json_array_size(others))
            return false;
        for (size_t i = 0; i < json_array_size(fields); i++)
            if (!json_equal(json_object_get(json_array_get(fields, i), "name"),
                            json_object_get(json_array_get(others, i), "name")))
                return false;
    }
    return json_object_size(first) == json_object_size(second);
}

static bool is_same_kind(const struct received *a, const struct received *b)
{
    const struct policy *first = &a->link.task.policy, *second = &b->link.task.policy;

    if (!planned(a, "tables") && !planned(b, "tables"))
        return true;
    /* A report that nobody gave a title has its policy's name for one. */
    return json_equal(planned(a, "tables"), planned(b, "tables")) ||
           (strcmp(first->report.title, first->name) != 0 &&
            strcmp(first->report.title, second->report.title) == 0 && has_same_columns(a, b));
}

bool received_earlier(struct db *db, const struct principal *caller, const struct received *now,
                      struct received *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "SELECT links.id FROM links JOIN releases ON releases.id = release_id"
                " JOIN jobs ON jobs.id = job JOIN tasks ON tasks.id = task WHERE recipient = $1"
                " AND (links.created_at, release_id) < ($2, $3) AND policy_name = $4"
                " AND revoked_at IS NULL AND links.expires_at > $5 AND tables_blob IS NOT NULL"
                " ORDER BY links.created_at DESC, release_id DESC LIMIT $6",
                caller->user.text, now->link.released_at, now->link.release,
                now->link.task.policy.name, clock_now(), EARLIER_MAX_SCANNED))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *link = json_get_text(json_array_get(rows, i), "id");
        bool is_open = received_open(db, caller, link, out, err);

        if (is_open && job_has_report(&out->job) && is_same_kind(now, out))
            return true;
        if (!is_open && err->kind != ERROR_GONE && err->kind != ERROR_NOT_FOUND)
            return false;
        received_free(out);
    }
    return true;
}
