#include "compliance/history/recall.h"
#include "server/api/history/routes.h"

/* A dry run does all the work, and lets the transaction roll back. */
bool recalls_create(struct exchange *exchange, struct error *err)
{
    const json_t *dry_run = json_object_get(exchange->json, "dry_run");
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    if (dry_run && !json_is_boolean(dry_run))
        return fail_as(err, ERROR_INVALID, "\"dry_run\" must be true or false");
    if (!db_begin(exchange->gateway->store, &db, err) ||
        !recall_create(db, &exchange->caller, exchange->json, &recall, err))
        return false;
    if (json_is_true(dry_run))
        return (json_get_bool(recall, "repeated") || json_put(recall, "id", json_null(), err)) &&
               json_put(recall, "dry_run", json_true(), err) &&
               respond_json(&exchange->response, 200, TAKE(recall), err);
    if (!db_commit(db, err))
        return false;
    return respond_json(&exchange->response, 201, TAKE(recall), err);
}

bool recalls_list(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    json_t *recalls;

    return db_connect(exchange->gateway->store, &db, err) &&
           recall_list(db, &exchange->caller, &recalls, err) &&
           respond_json(&exchange->response, 200, json_pack("{so}", "recalls", recalls), err);
}

bool recalls_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           recall_show(db, &exchange->caller, exchange->params[0], &recall, err) &&
           respond_json(&exchange->response, 200, TAKE(recall), err);
}

bool recalls_lift(struct exchange *exchange, struct error *err)
{
    const char *reason = json_get_text(exchange->json, "reason");
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           recall_lift(db, &exchange->caller, exchange->params[0], reason, &recall, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 200, TAKE(recall), err);
}
