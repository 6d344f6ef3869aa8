#include "server/api/notifications.h"
#include "server/api/paging.h"

static bool notifications_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    if (!paging_read(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !db_all(db, &rows, err,
                "SELECT outbox.id, type, channel, name AS \"user\", job, state, attempts, problem,"
                " due_at, outbox.created_at FROM outbox JOIN users ON users.id = recipient"
                " WHERE outbox.tenant = $1 AND (outbox.created_at, outbox.id) < ($2, $3)"
                " ORDER BY outbox.created_at DESC, outbox.id DESC LIMIT $4",
                exchange->caller.tenant, page.before, page.before_id.text, page.limit + 1))
        return false;
    page_trim(&page, rows);
    return paging_respond(exchange, &page, "notifications", rows, err);
}

const struct route notification_routes[] = {
    {"GET", "/v1/notifications", ROLE_ADMIN, notifications_list, BODY_NONE, NULL, PAGING_QUERY},
    {0},
};
