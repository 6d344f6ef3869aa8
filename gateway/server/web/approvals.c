/* An approver's queue, one held job, and previews of its files. No byte of a held file is sent from
 * here: approvals/preview.h gives text that a worker read, and pictures that the renderer drew. */
#include "flow/approvals/pictures.h"
#include "flow/approvals/preview.h"
#include "flow/approvals/vote.h"
#include "server/web/display.h"
#include "server/web/facts.h"
#include "server/web/grid.h"
#include "server/web/listing.h"
#include "server/web/pages.h"

bool web_approvals(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *queue = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;
    json_t *entry;
    size_t i;

    if (!listing_begin(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !approval_queue(db, &exchange->caller, &page, &queue, err))
        return false;
    json_array_foreach (queue, i, entry)
        if (!facts_add_origin_of(db, json_get_text(entry, "task"), json_get_text(entry, "id"),
                                 entry, err))
            return false;
    return listing_respond(exchange, &(struct view){"queue.html", "Approvals", "/approvals", 0},
                           &page, queue, err);
}

/* While the job is held, its approver sees the report that the recipients would. */
static bool add_details(struct exchange *exchange, json_t *values, struct error *err)
{
    json_t *verdict = json_object_get(values, "verdict");
    AUTO_CASE struct approval_case found = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !case_open(db, &exchange->caller, exchange->params[0], &found, err) ||
        !facts_add_origin(&found.task, values, err))
        return false;
    db_release(&db);
    return facts_add_checks(verdict, values, err) &&
           facts_add_plan(json_object_get(json_object_get(values, "source"), "plan"), values,
                          err) &&
           facts_label_checks(json_object_get(verdict, "findings"), "rule", err) &&
           json_put(values, "is_held", json_boolean(found.is_held), err) &&
           (!found.is_held || grid_add(exchange, &found.task, &found.record, NULL, values, err));
}

/* `refusal` is why the form that was sent was not taken, or NULL. */
static bool show_case(struct exchange *exchange, const struct error *refusal, struct error *err)
{
    struct view view = {"approval.html", "Approval", "/approvals",
                        refusal ? status_for(refusal->kind) : 200};
    AUTO_JSON json_t *values = NULL;

    return approval_show(exchange->gateway, &exchange->caller, exchange->params[0], &values, err) &&
           add_details(exchange, values, err) &&
           json_put(values, "draft", json_string(page_field(exchange, "reason")), err) &&
           (!refusal || json_put(values, "problem", page_sentence(refusal->text), err)) &&
           page_respond(exchange, &view, TAKE(values), err);
}

bool web_approval(struct exchange *exchange, struct error *err)
{
    return show_case(exchange, NULL, err);
}

bool web_approval_vote(struct exchange *exchange, struct error *err)
{
    struct ballot ballot = {page_field(exchange, "decision"), page_field(exchange, "reason"),
                            page_field(exchange, "verdict")};
    AUTO_JSON json_t *result = NULL;

    if (approval_vote(exchange->gateway, &exchange->caller, exchange->params[0], &ballot, &result,
                      err))
        return page_redirect(exchange, "/approvals/%s", json_get_text(result, "id"));
    struct error refusal = *err;

    return (refusal.kind == ERROR_INVALID || refusal.kind == ERROR_CONFLICT) &&
           show_case(exchange, &refusal, err);
}

static bool describe_file(struct exchange *exchange, const char *name, json_t **out,
                          struct error *err)
{
    AUTO_CASE struct approval_case found = {0};
    AUTO_DB struct db *db = NULL;
    json_t *file;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !case_open(db, &exchange->caller, exchange->params[0], &found, err) ||
        !case_file(&found, name, &file, err))
        return false;
    const char *kind = preview_kind(json_get_text(file, "type"));

    *out = json_pack("{ss ss sO sb sb}", "job", found.job, "classification",
                     classification_names[found.task.classification], "file", file, "is_image",
                     strcmp(kind, "image") == 0, "is_table", strcmp(kind, "table") == 0);
    return *out || fail_memory(err);
}

static json_t *span_of(const json_t *preview)
{
    int64_t offset = json_get_int(preview, "offset");
    size_t shown = json_array_size(json_object_get(preview, "rows")) +
                   json_array_size(json_object_get(preview, "lines"));

    if (!shown)
        return json_null();
    return json_pack("{sI so so so}", "start", (json_int_t)offset + 1, "from",
                     display_count(offset + 1), "to", display_count(offset + (int64_t)shown),
                     "total", display_count(json_get_int(preview, "total")));
}

/* One screen of the file's pictures, in which each page of a PDF is one. */
static bool add_gallery(struct exchange *exchange, const json_t *preview, json_t *values,
                        struct error *err)
{
    enum { PICTURES_AT_ONCE = 10 };
    AUTO_JSON json_t *shown = json_array();
    uint64_t skipped = 0;
    int64_t total = 0;
    json_t *picture;
    size_t i;

    if (!slice_to_u64(slice_text(page_query(exchange, "from")), &skipped) || skipped > INT32_MAX)
        skipped = 0;
    int64_t first = (int64_t)skipped, end = first + PICTURES_AT_ONCE;

    json_array_foreach (json_object_get(preview, "pictures"), i, picture) {
        int64_t pages = json_get_int(picture, "pages");

        for (int64_t at = first > total ? first : total; at < end && at < total + pages; at++)
            if (!json_push(shown,
                           json_pack("{sO sI sb}", "of", picture, "page",
                                     (json_int_t)at - total + 1, "has_pages", pages > 1),
                           err))
                return false;
        total += pages;
    }
    return !json_array_size(shown) ||
           json_put(values, "gallery",
                    json_pack("{sO sI so so so sI}", "shown", shown, "skipped", (json_int_t)first,
                              "from", display_count(first + 1), "to",
                              display_count(end < total ? end : total), "total",
                              display_count(total), "next", (json_int_t)(end < total ? end : 0)),
                    err);
}

bool web_preview(struct exchange *exchange, struct error *err)
{
    const char *view = page_query(exchange, "view");
    struct preview_order order = {exchange->params[0], page_query(exchange, "file"),
                                  json_get_text(exchange->target.query, "offset"),
                                  view[0] ? view : NULL};
    AUTO_JSON json_t *values = NULL;
    AUTO_JSON json_t *preview = NULL;

    return describe_file(exchange, order.file, &values, err) &&
           approval_preview(exchange->gateway, &exchange->caller, &order, &preview, err) &&
           add_gallery(exchange, preview, values, err) &&
           json_put(values, "span", span_of(preview), err) &&
           json_put(values, "view", json_string(view), err) &&
           json_put(values, "preview", TAKE(preview), err) &&
           page_respond(exchange, &(struct view){"preview.html", "Preview", "/approvals", 0},
                        TAKE(values), err);
}

bool web_preview_image(struct exchange *exchange, struct error *err)
{
    const json_t *query = exchange->target.query;
    struct picture_order order = {exchange->params[0], page_query(exchange, "file"),
                                  json_get_text(query, "member"), json_get_text(query, "page")};
    AUTO_BUFFER struct buffer png = {0};

    response_header(&exchange->response, "Cross-Origin-Resource-Policy", "same-origin");
    return approval_picture(exchange->gateway, &exchange->caller, &order, &png, err) &&
           respond_bytes(&exchange->response, 200, "image/png", buffer_slice(&png), err);
}
