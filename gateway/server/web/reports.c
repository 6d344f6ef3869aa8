/* A reviewer's inbox, and one report. Seeing a report's rows is checked and recorded as a download
 * is; the files themselves leave only through the API's download. */
#include "flow/approvals/vote.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/source.h"
#include "flow/releases/downloads.h"
#include "flow/releases/link.h"
#include "flow/releases/release.h"
#include "flow/releases/renew.h"
#include "server/web/facts.h"
#include "server/web/grid.h"
#include "server/web/listing.h"
#include "server/web/pages.h"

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

static bool list_files(struct db *db, const struct link *link, json_t **out, struct error *err)
{
    json_t *file;
    size_t i;

    if (!link_files(db, link, out, err))
        return false;
    json_array_foreach (*out, i, file) {
        json_t *left = json_object_get(file, "downloads_left");

        if (!json_put(file, "format", json_string(format_of(file)), err) ||
            (json_is_integer(left) &&
             !json_put(file, "allowance", json_pack("{sO}", "left", left), err)))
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
static bool describe(struct db *db, const struct link *link, struct job *job, json_t **values,
                     struct error *err)
{
    AUTO_JSON json_t *files = NULL;
    AUTO_JSON json_t *approvers = NULL;

    if (!job_load(db, link->job, job, err) || !approvers_of(db, link->job, &approvers, err) ||
        !list_files(db, link, &files, err))
        return false;
    json_t *verdict = job->verdict;

    *values = json_pack("{ss ss ss sI sI sO sO}", "link", link->id, "release", link->release,
                        "classification", classification_names[link->task.classification],
                        "expires_at", (json_int_t)link->expires_at, "released_at",
                        (json_int_t)link->released_at, "files", files, "approvers", approvers);
    return json_put(*values, "has_originals", json_boolean(has_originals(files)), err) &&
           facts_add_origin(&link->task, *values, err) && facts_add_checks(verdict, *values, err);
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
    AUTO_JOB struct job job = {0};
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
    if (!json_put(values, "input_notices", input_notices_for(&link.task, &exchange->caller), err))
        return false;
    /* The title stays in the browser's history, so it says nothing of the report. */
    return grid_add(exchange, &link.task, job.row, values, err) &&
           download_record_viewing(exchange->gateway->store, &exchange->caller, link.id, err) &&
           page_respond(exchange, &(struct view){"report.html", "Report", "/reports", 0},
                        TAKE(values), err);
}

bool web_report_renew(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *renewed = NULL;

    return link_renew(exchange->gateway, &exchange->caller, exchange->params[0], &renewed, err) &&
           page_redirect(exchange, "/reports/%s", json_get_text(renewed, "link"));
}

/* One address for every recipient, which leads each to their own link. */
bool web_report_of_job(struct exchange *exchange, struct error *err)
{
    struct store *store = exchange->gateway->store;
    AUTO_JSON json_t *release = NULL;
    AUTO_DB struct db *db = NULL;
    struct id link;

    if (!db_connect(store, &db, err) || !release_of_job(db, exchange->params[0], &release, err))
        return false;
    db_release(&db);
    if (!link_find(store, &exchange->caller, json_get_text(release, "id"), &link, err))
        return false;
    return link.text[0] ? page_redirect(exchange, "/reports/%s", link.text)
                        : fail_as(err, ERROR_NOT_FOUND, "no such report was released to you");
}
