#include "server/api/approvals.h"

#include "flow/approvals/pictures.h"
#include "flow/approvals/preview.h"
#include "flow/approvals/vote.h"
#include "flow/releases/link.h"
#include "flow/releases/renew.h"
#include "server/api/paging.h"

static bool approvals_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *queue = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    return paging_read(exchange, &page, err) && db_connect(exchange->gateway->store, &db, err) &&
           approval_queue(db, &exchange->caller, &page, &queue, err) &&
           paging_respond(exchange, &page, "approvals", queue, err);
}

static bool approvals_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *view = NULL;

    return approval_show(exchange->gateway, &exchange->caller, exchange->params[0], &view, err) &&
           respond_json(&exchange->response, 200, TAKE(view), err);
}

static bool votes_add(struct exchange *exchange, struct error *err)
{
    const json_t *body = exchange->json;
    struct ballot ballot = {json_get_text(body, "decision"), json_get_text(body, "reason"),
                            json_get_text(body, "verdict")};
    AUTO_JSON json_t *result = NULL;

    return approval_vote(exchange->gateway, &exchange->caller, exchange->params[0], &ballot,
                         &result, err) &&
           respond_json(&exchange->response, 201, TAKE(result), err);
}

static bool previews_show(struct exchange *exchange, struct error *err)
{
    const json_t *query = exchange->target.query;
    struct preview_order order = {exchange->params[0], exchange->params[1],
                                  json_get_text(query, "offset"), json_get_text(query, "view")};
    AUTO_JSON json_t *preview = NULL;

    return approval_preview(exchange->gateway, &exchange->caller, &order, &preview, err) &&
           respond_json(&exchange->response, 200, TAKE(preview), err);
}

static bool images_show(struct exchange *exchange, struct error *err)
{
    const json_t *query = exchange->target.query;
    struct picture_order order = {exchange->params[0], exchange->params[1],
                                  json_get_text(query, "member"), json_get_text(query, "page")};
    AUTO_BUFFER struct buffer png = {0};

    return approval_picture(exchange->gateway, &exchange->caller, &order, &png, err) &&
           respond_bytes(&exchange->response, 200, "image/png", buffer_slice(&png), err);
}

static bool releases_renew(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *renewed = NULL;
    struct id link;

    return link_find(exchange->gateway->store, &exchange->caller, exchange->params[0], &link,
                     err) &&
           link_renew(exchange->gateway, &exchange->caller, link.text, &renewed, err) &&
           respond_json(&exchange->response, 200, TAKE(renewed), err);
}

/* clang-format off */
const struct route approval_routes[] = {
    {"GET",  "/v1/approvals",                          ROLE_APPROVER, approvals_list, BODY_NONE, NULL, PAGING_QUERY},
    {"GET",  "/v1/approvals/{job}",                    ROLE_APPROVER, approvals_show, BODY_NONE, NULL, NULL},
    {"POST", "/v1/approvals/{job}/votes",              ROLE_APPROVER, votes_add,      BODY_JSON, NAMES("decision", "reason", "verdict"), NULL},
    {"GET",  "/v1/approvals/{job}/previews/{file...}", ROLE_APPROVER, previews_show,  BODY_NONE, NULL, NAMES("offset", "view")},
    {"GET",  "/v1/approvals/{job}/images/{file...}",   ROLE_APPROVER, images_show,    BODY_NONE, NULL, NAMES("member", "page")},
    {"POST", "/v1/releases/{id}/renew",                ROLE_REVIEWER, releases_renew, BODY_NONE, NULL, NULL},
    {0},
};
/* clang-format on */
