/* Legal holds and disposal. Only an auditor lifts a hold and only an owner disposes, so it takes
 * both to destroy what is held. */
#include "compliance/history/access.h"
#include "compliance/retention/dispose.h"
#include "server/api/history/routes.h"

bool holds_place(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *hold = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           hold_place(db, &exchange->caller, json_get_text(exchange->json, "subject"),
                      json_get_text(exchange->json, "reason"), &hold, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 201, TAKE(hold), err);
}

bool holds_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *holds = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           hold_list(db, exchange->caller.tenant, &holds, err) &&
           reasons_withhold(db, &exchange->caller, holds, "subject", err) &&
           respond_json(&exchange->response, 200, json_pack("{sO}", "holds", holds), err);
}

bool holds_lift(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *hold = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           hold_lift(db, &exchange->caller, exchange->params[0],
                     json_get_text(exchange->json, "reason"), &hold, err) &&
           reason_withhold(db, &exchange->caller, hold, "subject", err) && db_commit(db, err) &&
           respond_json(&exchange->response, 200, TAKE(hold), err);
}

bool retention_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *parts = NULL;
    AUTO_JSON json_t *holds = NULL;
    AUTO_DB struct db *db = NULL;
    struct subject subject;

    return db_connect(exchange->gateway->store, &db, err) &&
           subject_find(db, exchange->caller.tenant, exchange->params[0], &subject, err) &&
           disposals_of(db, subject.id, &parts, err) &&
           holds_covering(db, subject.id, &holds, err) &&
           reasons_withhold(db, &exchange->caller, holds, "subject", err) &&
           respond_json(
               &exchange->response, 200,
               json_pack("{ss sO sO}", "subject", subject.id, "parts", parts, "holds", holds), err);
}

bool retention_dispose(struct exchange *exchange, struct error *err)
{
    struct disposal disposal = {.subject = {exchange->caller.tenant, .id = exchange->params[0]},
                                .part = json_get_text(exchange->json, "part"),
                                .actor = exchange->caller.name,
                                .reason = json_get_text(exchange->json, "reason")};

    if (json_object_get(exchange->json, "part") && !disposal.part)
        return fail_as(err, ERROR_INVALID, "\"part\" must be one word, or be left out for all");
    return dispose_now(exchange->gateway->store, disposal, err) && retention_show(exchange, err);
}
