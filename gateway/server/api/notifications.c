#include "server/api/notifications.h"
#include "flow/notify/deliver.h"
#include "server/api/paging.h"

static bool notifications_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    if (!paging_read(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !outbox_list(db, exchange->caller.tenant, &page, &rows, err))
        return false;
    return paging_respond(exchange, &page, "notifications", rows, err);
}

const struct route notification_routes[] = {
    {"GET", "/v1/notifications", ROLE_ADMIN, notifications_list, BODY_NONE, NULL, PAGING_QUERY},
    {0},
};
