/* The only way in which a released file leaves the gateway. */
#include "flow/releases/downloads.h"
#include "flow/releases/rescan.h"
#include "server/api/handlers.h"
#include "server/http/attachment.h"
#include "state/audit/audit.h"

static bool find_file(struct exchange *exchange, json_t **file, struct error *err)
{
    AUTO_LINK struct link link = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !link_authorize(db, &exchange->caller, exchange->params[0], &link, err) ||
        !link_file(db, &link, exchange->params[1], file, err))
        return false;
    db_release(&db);
    return rescan_release(exchange->gateway, link.release, err);
}

struct download {
    const struct exchange *exchange;
    json_t *file;
    struct range range;
};

/* The link is checked again in the transaction that records the download, so none begins after a
 * revocation has committed, and none begins unrecorded. */
static bool record(struct db *db, void *context, struct error *err)
{
    const struct download *download = context;
    const struct principal *caller = &download->exchange->caller;
    const struct range *range = &download->range;
    const char *name = json_get_text(download->file, "name");
    AUTO_LINK struct link link = {0};

    if (!link_authorize(db, caller, download->exchange->params[0], &link, err) ||
        !downloads_spend(db, &link, name, range->offset, range->len, err))
        return false;
    struct audit_event event = {caller->tenant, "downloaded", caller->name, link.job};

    return audit_record(db, &event,
                        json_pack("{ss ss ss sI sI}", "release", link.release, "name", name,
                                  "digest", json_get_text(download->file, "digest"), "offset",
                                  (json_int_t)range->offset, "length", (json_int_t)range->len),
                        err);
}

bool links_download(struct exchange *exchange, struct error *err)
{
    struct gateway *gateway = exchange->gateway;
    AUTO_JSON json_t *file = NULL;
    struct range range;

    if (!find_file(exchange, &file, err) ||
        !attachment_prepare(exchange, json_get_text(file, "name"), json_get_text(file, "digest"),
                            &range, err))
        return false;
    return exchange->is_head || range.kind == RANGE_UNSATISFIABLE ||
           batch_commit(&gateway->downloads, gateway->store, record,
                        &(struct download){exchange, file, range}, err);
}
