/* A reviewer's inbox, and one report. Seeing a report's rows is checked and recorded as a download
 * is; the files themselves leave only through the API's download. */
#include "flow/approvals/renew.h"
#include "flow/jobs/source.h"
#include "flow/releases/link.h"
#include "server/web/facts.h"
#include "server/web/grid.h"
#include "server/web/listing.h"
#include "server/web/pages.h"
#include "state/audit/audit.h"

static const struct {
    const char *ending, *label;
} format_labels[] = {
    {".xlsx", "Excel workbook"},
    {".pdf", "PDF"},
    {".csv", "CSV"},
    {".html", "Web page"},
};

static bool complete_entry(struct db *db, json_t *entry, struct error *err)
{
    return facts_add_origin_of(db, json_get_text(entry, "task"), json_get_text(entry, "job"), entry,
                               err) &&
           json_put(entry, "is_expired",
                    json_boolean(json_get_int(entry, "expires_at") <= clock_now()), err);
}

bool web_inbox(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *entries = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;
    json_t *entry;
    size_t i;

    if (!listing_begin(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !link_list(db, &exchange->caller, &page, &entries, err))
        return false;
    json_array_foreach (entries, i, entry)
        if (!complete_entry(db, entry, err))
            return false;
    return listing_respond(exchange, &(struct view){"inbox.html", "Reports", "/reports", 0}, &page,
                           entries, err);
}

/* Only a file that we rendered is called by its format: a job chose an original's name. */
static const char *format_of(const json_t *file)
{
    struct slice name = slice_text(json_get_text(file, "name"));

    for (size_t i = 0; i < COUNT(format_labels) && !json_get_bool(file, "original"); i++)
        if (slice_ends_with(name, slice_text(format_labels[i].ending)))
            return format_labels[i].label;
    return "As the job wrote it";
}

static bool list_files(struct db *db, const struct link *link, const json_t *verdict, json_t **out,
                       struct error *err)
{
    int64_t limit = (int64_t)link->task.policy.release.max_downloads;
    json_t *file;
    size_t i;

    *out = json_deep_copy(json_object_get(verdict, "deliverables"));
    if (!*out)
        return fail_as(err, ERROR_GONE, "this report has been erased");
    json_array_foreach (*out, i, file) {
        AUTO_JSON json_t *count = NULL;

        if (limit && !db_one(db, &count, err,
                             "SELECT used FROM link_downloads WHERE link = $1 AND name = $2",
                             link->id, json_get_text(file, "name")))
            return false;
        if (!json_put(file, "format", json_string(format_of(file)), err) ||
            (limit &&
             !json_put(file, "allowance",
                       json_pack("{sI}", "left", (json_int_t)(limit - json_get_int(count, "used"))),
                       err)))
            return false;
    }
    return true;
}

static bool has_originals(const json_t *files)
{
    for (size_t i = 0; i < json_array_size(files); i++)
        if (json_get_bool(json_array_get(files, i), "original"))
            return true;
    return false;
}

/* `*job` is for grid_add. */
static bool describe(struct db *db, const struct link *link, json_t **job, json_t **values,
                     struct error *err)
{
    AUTO_JSON json_t *files = NULL;
    AUTO_JSON json_t *approvers = NULL;

    if (!db_one(db, job, err,
                "SELECT verdict_json, tables_blob, releases.created_at FROM jobs"
                " JOIN releases ON job = jobs.id WHERE jobs.id = $1",
                link->job) ||
        !db_all(db, &approvers, err,
                "SELECT name FROM votes JOIN users ON users.id = approver WHERE job = $1"
                " AND decision = 'approve' ORDER BY name",
                link->job) ||
        !list_files(db, link, json_object_get(*job, "verdict"), &files, err))
        return false;
    json_t *verdict = json_object_get(*job, "verdict");

    *values = json_pack(
        "{ss ss ss sI sO sO sO}", "link", link->id, "release", link->release, "classification",
        classification_names[link->task.classification], "expires_at", (json_int_t)link->expires_at,
        "released_at", json_object_get(*job, "created_at"), "files", files, "approvers", approvers);
    return json_put(*values, "has_originals", json_boolean(has_originals(files)), err) &&
           facts_add_origin(db, &link->task, *values, err) &&
           facts_add_checks(verdict, *values, err);
}

/* The link is checked again in the transaction that records the viewing. */
static bool record_viewing(struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_LINK struct link link = {0};
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           link_authorize(db, caller, exchange->params[0], &link, err) &&
           audit_record(db, &(struct audit_event){caller->tenant, "viewed", caller->name, link.job},
                        json_pack("{ss}", "release", link.release), err) &&
           db_commit(db, err);
}

static bool show_expired(struct exchange *exchange, const struct link *link, struct error *err)
{
    return page_respond(
        exchange, &(struct view){"expired.html", "This link has expired", "/reports", 410},
        json_pack("{ss sI sb}", "link", link->id, "expires_at", (json_int_t)link->expires_at,
                  "renewable", link->task.policy.release.renewable),
        err);
}

bool web_report(struct exchange *exchange, struct error *err)
{
    AUTO_LINK struct link link = {0};
    AUTO_JSON json_t *job = NULL;
    AUTO_JSON json_t *values = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err))
        return false;
    if (!link_authorize(db, &exchange->caller, exchange->params[0], &link, err))
        return link.is_expired && show_expired(exchange, &link, err);
    if (!source_apply_of_job(db, link.job, &link.task, err) ||
        !describe(db, &link, &job, &values, err))
        return false;
    db_release(&db);
    /* The title stays in the browser's history, so it says nothing of the report. */
    return grid_add(exchange, &link.task, job, values, err) && record_viewing(exchange, err) &&
           page_respond(exchange, &(struct view){"report.html", "Report", "/reports", 0},
                        TAKE(values), err);
}

bool web_report_renew(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *renewed = NULL;

    return link_renew(exchange->gateway, &exchange->caller, exchange->params[0], &renewed, err) &&
           page_redirect(exchange, "/reports/%s", json_get_text(renewed, "link"));
}
