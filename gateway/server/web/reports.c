/* One report, for its recipient. Seeing its rows is checked and recorded as a download
 * is; the files themselves leave only through the API's download. */
#include "flow/approvals/vote.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/status.h"
#include "flow/releases/downloads.h"
#include "flow/releases/inbox.h"
#include "flow/releases/release.h"
#include "flow/releases/renew.h"
#include "server/web/facts.h"
#include "server/web/grid.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/session.h"

static const struct {
    const char *ending, *label;
} format_labels[] = {
    {".xlsx", "Excel workbook"},
    {".pdf", "PDF"},
    {".csv", "CSV"},
    {".html", "Web page"},
};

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

static bool describe(struct db *db, const struct received *report, json_t *values,
                     struct error *err)
{
    const struct link *link = &report->link;
    AUTO_JSON json_t *files = NULL;
    AUTO_JSON json_t *approvers = NULL;

    if (!approvers_of(db, link->job, &approvers, err) || !list_files(db, link, &files, err))
        return false;
    return json_put(values, "has_originals", json_boolean(has_originals(files)), err) &&
           json_put(values, "files", TAKE(files), err) &&
           json_put(values, "approvers", TAKE(approvers), err) &&
           facts_add_checks(report->job.verdict, values, err);
}

/* What names a report, and says nothing of its rows. NULL if memory is short. */
static json_t *heading_of(const struct link *link)
{
    AUTO_JSON json_t *values =
        json_pack("{ss ss ss sI sI}", "link", link->id, "release", link->release, "classification",
                  classification_names[link->task.classification], "expires_at",
                  (json_int_t)link->expires_at, "released_at", (json_int_t)link->released_at);
    struct error ignored;

    return facts_add_origin(&link->task, values, &ignored) ? TAKE(values) : NULL;
}

/* The reason for a revocation is left out: it is written for the audit log, not for recipients. */
static bool show_ended(struct exchange *exchange, struct db *db, const struct link *link,
                       struct error *err)
{
    const char *title = link->revoked_at ? "This report was withdrawn" : "This link has expired";
    AUTO_JSON json_t *values = heading_of(link);

    return json_put(values, "renewable", json_boolean(link->task.policy.release.renewable), err) &&
           (!link->revoked_at ||
            json_put(values, "revoked_at", json_integer(link->revoked_at), err)) &&
           job_add_status(db, link->job, values, err) &&
           page_respond(exchange, &(struct view){"ended.html", title, "/reports", 410},
                        TAKE(values), err);
}

bool web_report_show_ended(struct exchange *exchange, struct error *err)
{
    AUTO_RECEIVED struct received report = {0};
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           !received_open(db, &exchange->caller, exchange->params[0], &report, err) &&
           err->kind == ERROR_GONE && show_ended(exchange, db, &report.link, err);
}

/* A comparison shows rows of both reports, so it is a viewing of each, under the higher marking. */
static bool add_rows(struct exchange *exchange, const struct received *report,
                     const struct received *earlier, json_t *values, struct error *err)
{
    struct store *store = exchange->gateway->store;
    const struct task *task = &report->link.task;

    if (!grid_add(exchange, task, &report->job, earlier, values, err))
        return false;
    if (earlier && earlier->link.task.classification > task->classification &&
        !json_put(values, "classification",
                  json_string(classification_names[earlier->link.task.classification]), err))
        return false;
    return (!earlier || download_record_viewing(store, &exchange->caller, earlier->link.id, err)) &&
           download_record_viewing(store, &exchange->caller, report->link.id, err);
}

bool web_report(struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_RECEIVED struct received report = {0};
    AUTO_RECEIVED struct received earlier = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err))
        return false;
    if (!received_open(db, caller, exchange->params[0], &report, err))
        return err->kind == ERROR_GONE && show_ended(exchange, db, &report.link, err);
    AUTO_JSON json_t *values = heading_of(&report.link);

    if (!describe(db, &report, values, err) ||
        (job_has_report(&report.job) && !received_earlier(db, caller, &report, &earlier, err)))
        return false;
    db_release(&db);
    bool is_compared = earlier.link.id && page_query(exchange, "changes")[0];

    if (!json_put(values, "input_notices", input_notices_for(&report.link.task, caller), err) ||
        (earlier.link.id && !json_put(values, "earlier", heading_of(&earlier.link), err)))
        return false;
    /* The title stays in the browser's history, so it says nothing of the report. */
    return add_rows(exchange, &report, is_compared ? &earlier : NULL, values, err) &&
           page_respond(exchange, &(struct view){"report.html", "Report", "/reports", 0},
                        TAKE(values), err);
}

/* For the page's script, which keeps the counts true. */
bool web_report_downloads(struct exchange *exchange, struct error *err)
{
    AUTO_LINK struct link link = {0};
    AUTO_JSON json_t *files = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           link_authorize(db, &exchange->caller, exchange->params[0], &link, err) &&
           link_files(db, &link, &files, err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "files", files), err);
}

bool web_report_renew(struct exchange *exchange, struct error *err)
{
    const char *next = page_field(exchange, "next");
    AUTO_JSON json_t *renewed = NULL;

    return link_renew(exchange->gateway, &exchange->caller, exchange->params[0], &renewed, err) &&
           (next[0] ? page_redirect(exchange, "%s", session_destination(next))
                    : page_redirect(exchange, "/reports/%s", json_get_text(renewed, "link")));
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
