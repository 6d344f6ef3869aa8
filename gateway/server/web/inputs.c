/* A requester's uploads. The page's script sends a file as the request's whole body, so it streams
 * to the store just as the API's uploads do. */
#include "compliance/retention/remove.h"
#include "flow/access.h"
#include "flow/inputs/input.h"
#include "server/web/listing.h"
#include "server/web/pages.h"

static bool mark_rights(const struct principal *user, json_t *rows, struct error *err)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (!json_put(row, "may_read", json_boolean(may_read_input(row, user)), err) ||
            !json_put(row, "may_remove", json_boolean(may_remove_input(row, user)), err))
            return false;
    return true;
}

bool web_inputs(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    return listing_begin(exchange, &page, err) && db_connect(exchange->gateway->store, &db, err) &&
           input_list(db, &exchange->caller, &page, &rows, err) &&
           mark_rights(&exchange->caller, rows, err) &&
           listing_respond(exchange, &(struct view){"inputs.html", "Inputs", "/inputs", 0}, &page,
                           rows, err);
}

bool web_input_remove(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    return input_remove(exchange->gateway->store, &exchange->caller, exchange->params[0], &row,
                        err) &&
           page_redirect(exchange, "/inputs");
}
