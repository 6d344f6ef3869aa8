/* Recalls. The form that makes one stands only under its effect. */
#include "compliance/history/recall.h"
#include "compliance/retention/hold.h"
#include "server/web/page.h"
#include "server/web/pages.h"

static bool add_label(struct db *db, const struct principal *caller, json_t *recall,
                      struct error *err)
{
    return subject_name(db, caller, json_get_text(recall, "name"), recall, err);
}

/* `problem` is why the thing that the URL names cannot be recalled, or NULL. */
static bool show_list(struct exchange *exchange, struct db *db, const struct error *problem,
                      struct error *err)
{
    struct view view = {"recalls.html", "Recalls", "/recalls",
                        problem ? status_for(problem->kind) : 0};
    AUTO_JSON json_t *rows = NULL;

    if (!recall_list(db, &exchange->caller, &rows, err))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!add_label(db, &exchange->caller, json_array_get(rows, i), err))
            return false;
    return page_respond(exchange, &view,
                        json_pack("{sO so* ss s{sb}}", "rows", rows, "problem",
                                  problem ? page_sentence(problem->text) : NULL, "typed",
                                  page_query(exchange, "name"), "chosen",
                                  page_query(exchange, "kind"), true),
                        err);
}

bool web_recalls(struct exchange *exchange, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) && show_list(exchange, db, NULL, err);
}

static bool show_recall(struct exchange *exchange, struct db *db, json_t *recall, struct error *err)
{
    bool is_own = json_text_is(json_object_get(recall, "tenant"), exchange->caller.tenant);

    return add_label(db, &exchange->caller, recall, err) &&
           json_put(recall, "is_own", json_boolean(is_own), err) &&
           page_respond(exchange, &(struct view){"recall.html", "Recall", "/recalls", 0},
                        json_incref(recall), err);
}

bool web_recall_effect(struct exchange *exchange, struct error *err)
{
    struct slice name = slice_trim(slice_text(page_query(exchange, "name")));
    AUTO_JSON json_t *order = json_pack("{ss%}", page_query(exchange, "kind"), name.ptr, name.len);
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err))
        return false;
    if (recall_foresee(db, &exchange->caller, order, &recall, err))
        return show_recall(exchange, db, recall, err);
    struct error problem = *err;

    return problem.kind == ERROR_NOT_FOUND && show_list(exchange, db, &problem, err);
}

bool web_recall_create(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin(exchange->gateway->store, &db, err) ||
        !recall_create(db, &exchange->caller, exchange->json, &recall, err) || !db_commit(db, err))
        return false;
    return page_redirect(exchange, "/recalls/%s", json_get_text(recall, "id"));
}

bool web_recall(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           recall_show(db, &exchange->caller, exchange->params[0], &recall, err) &&
           show_recall(exchange, db, recall, err);
}

bool web_recall_lift(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *recall = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           recall_lift(db, &exchange->caller, exchange->params[0], page_field(exchange, "reason"),
                       &recall, err) &&
           db_commit(db, err) &&
           page_redirect(exchange, "/recalls/%s", json_get_text(recall, "id"));
}
