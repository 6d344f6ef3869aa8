#include "compliance/retention/remove.h"
#include "flow/inputs/input.h"
#include "server/api/handlers.h"
#include "server/api/paging.h"

bool inputs_upload(struct exchange *exchange, struct error *err)
{
    const char *name = json_get_text(exchange->target.query, "name");
    AUTO_JSON json_t *input = NULL;
    AUTO_DB struct db *db = NULL;

    return input_check_name(name, err) && blob_draft_finish(&exchange->upload, err) &&
           db_begin_on(exchange->gateway->store, NULL, &db, err) &&
           input_create(db, &exchange->caller, name, &exchange->upload.blob, &input, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 201, TAKE(input), err);
}

bool inputs_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *inputs = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    return paging_read(exchange, &page, err) && db_connect(exchange->gateway->store, &db, err) &&
           input_list(db, &exchange->caller, &page, &inputs, err) &&
           paging_respond(exchange, &page, "inputs", inputs, err);
}

bool inputs_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *input = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           input_find(db, &exchange->caller, exchange->params[0], &input, err) &&
           respond_json(&exchange->response, 200, TAKE(input), err);
}

bool inputs_change(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *input = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           input_change_terms(db, &exchange->caller, exchange->params[0], exchange->json, &input,
                              err) &&
           db_commit(db, err) && respond_or_propose(exchange, 200, input, err);
}

bool inputs_remove(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *input = NULL;

    return input_remove(exchange->gateway->store, &exchange->caller, exchange->params[0], &input,
                        err) &&
           respond_json(&exchange->response, 200, TAKE(input), err);
}

bool settings_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *settings = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           input_settings(db, &exchange->caller, exchange->params[0], &settings, err) &&
           respond_json(&exchange->response, 200, TAKE(settings), err);
}

bool settings_replace(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           input_change_settings(db, &exchange->caller, exchange->params[0], exchange->json, err) &&
           db_commit(db, err) &&
           respond_json(&exchange->response, 200, json_incref(exchange->json), err);
}

bool defaults_show(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *terms = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           input_defaults(db, exchange->caller.tenant, &terms, err) &&
           respond_json(&exchange->response, 200, TAKE(terms), err);
}

bool defaults_change(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *terms = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           input_change_defaults(db, &exchange->caller, exchange->json, &terms, err) &&
           db_commit(db, err) && respond_or_propose(exchange, 200, terms, err);
}
