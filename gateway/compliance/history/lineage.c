#include "compliance/history/lineage.h"

#include "compliance/history/access.h"
#include "compliance/history/search.h"
#include "flow/jobs/status.h"
#include "flow/tasks/terms.h"

static const struct {
    const char *type, *decision, *act;
} acts[] = {
    {"voted", "approve", "approved_by"},
    {"voted", "reject", "refused_by"},
    {"viewed", NULL, "viewed_by"},
    {"approval-viewed", NULL, "viewed_by"},
    {"previewed", NULL, "viewed_by"},
    {"compared", NULL, "viewed_by"},
    {"input-previewed", NULL, "viewed_by"},
    {"downloaded", NULL, "downloaded_by"},
    {"input-downloaded", NULL, "downloaded_by"},
};

static bool note_act(const json_t *event, json_t *entry, struct error *err)
{
    const json_t *decision = json_object_get(json_object_get(event, "details"), "decision");
    const char *actor = json_get_text(event, "actor");

    for (size_t i = 0; i < COUNT(acts); i++) {
        json_t *names = json_object_get(entry, acts[i].act);

        if (json_text_is(json_object_get(event, "type"), acts[i].type) &&
            (!acts[i].decision || json_text_is(decision, acts[i].decision)) &&
            !json_array_has_text(names, actor))
            return json_push(names, json_string(actor[0] ? actor : "(erased)"), err);
    }
    return true;
}

/* By way of the search, which knows what the caller may learn of each event. Takes `query` over. */
static bool add_acts(struct db *db, const struct principal *caller, json_t *query, json_t *entry,
                     struct error *err)
{
    AUTO_JSON json_t *owned = query;
    AUTO_SEARCH struct search search = {0};

    for (const char *const *act = NAMES(LINEAGE_ACTS); *act; act++)
        if (!json_put(entry, *act, json_array(), err))
            return false;
    if (!owned)
        return fail_memory(err);
    if (!search_open(db, caller, owned, &search, err))
        return false;
    while (!search.is_done) {
        AUTO_JSON json_t *events = NULL;

        if (!search_next(db, &search, PAGE_MAX, &events, err))
            return false;
        for (size_t i = 0; i < json_array_size(events); i++)
            if (!note_act(json_array_get(events, i), entry, err))
                return false;
    }
    return true;
}

bool lineage_open(struct db *db, const struct principal *caller, const char *id, json_t **out,
                  struct error *err)
{
    if (!db_one(db, out, err,
                "SELECT inputs.id, inputs.name, digest, users.name AS uploader, inputs.created_at,"
                " terms_json FROM inputs JOIN users ON users.id = uploader"
                " WHERE inputs.id = $1 AND inputs.tenant = $2",
                id, caller->tenant))
        return false;
    if (!*out || !is_cleared_for_input(*out, caller))
        return fail_as(err, ERROR_NOT_FOUND,
                       "there is no such input, or you are not cleared for it");
    enum classification class = terms_classification(json_object_get(*out, "terms"));

    json_object_del(*out, "terms");
    return json_put(*out, "classification", json_string(classification_names[class]), err) &&
           add_acts(db, caller,
                    json_pack("{ss ss}", "input", id, "type", "input-downloaded,input-previewed"),
                    *out, err);
}

static bool describe(struct db *db, const struct principal *caller, json_t *row, struct error *err)
{
    const char *job = json_get_text(row, "job");
    bool is_withheld = is_above_clearance(row);
    json_t *title = json_object_get(json_object_get(row, "brief"), "title");

    return json_put(row, "withheld", json_boolean(is_withheld), err) &&
           (is_withheld || !title || json_put(row, "title", json_incref(title), err)) &&
           (!job || (job_add_status(db, job, row, err) &&
                     add_acts(db, caller, json_pack("{ss}", "job", job), row, err))) &&
           json_put(row, "is_sealed",
                    json_boolean(caller->roles & ROLE_APPROVER &&
                                 json_text_is(json_object_get(row, "status"), "held")),
                    err);
}

/* Adds what the caller may know of the next rows of `scan`, until `list` has one too many. */
static bool extend(struct db *db, const struct principal *caller, const json_t *export,
                   struct page *scan, json_t *list, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "SELECT * FROM (SELECT COALESCE(jobs.id, tasks.id) AS id, jobs.id AS job, attempt,"
                " COALESCE(jobs.created_at, tasks.created_at) AS created_at, tasks.id AS task,"
                " users.name AS ordered_by, policy_name || '@' || policy_version AS policy,"
                " brief_json, (SELECT COUNT(*) FROM task_inputs"
                " WHERE task_inputs.task = tasks.id AND input = $3) AS uses FROM tasks"
                " JOIN users ON users.id = requester LEFT JOIN jobs ON jobs.task = tasks.id"
                " WHERE tasks.id IN (SELECT task FROM task_inputs JOIN inputs ON inputs.id = input"
                " WHERE tenant = $1 AND digest = $2)) made WHERE (created_at, id) < ($4, $5)"
                " ORDER BY created_at DESC, id DESC LIMIT $6",
                caller->tenant, json_get_text(export, "digest"), json_get_text(export, "id"),
                scan->before, scan->before_id.text, scan->limit + 1) ||
        !rows_add_access(db, caller, rows, err))
        return false;
    page_trim(scan, rows);
    for (size_t i = 0; i < json_array_size(rows) && json_array_size(list) <= (size_t)scan->limit;
         i++) {
        json_t *row = json_array_get(rows, i);

        if ((json_get_int(row, "uses") || !is_above_clearance(row)) &&
            !(describe(db, caller, row, err) && json_push(list, json_incref(row), err)))
            return false;
        for (const char *const *key = NAMES("brief", "access", "uses"); *key; key++)
            json_object_del(row, *key);
    }
    return true;
}

bool lineage_list(struct db *db, const struct principal *caller, const json_t *export,
                  struct page *page, json_t **out, struct error *err)
{
    struct page scan = *page;

    *out = json_array();
    do {
        if (!extend(db, caller, export, &scan, *out, err))
            return false;
    } while (scan.has_next && json_array_size(*out) <= (size_t)page->limit);
    page_trim(page, *out);
    return true;
}
