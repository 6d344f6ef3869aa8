#include "common/crypto/encoding.h"
#include "flow/releases/link.h"
#include "flow/releases/release.h"
#include "server/api/handlers.h"
#include "server/api/paging.h"

static bool add_urls(const char *base, json_t *release, struct error *err)
{
    json_t *file;
    size_t i;

    json_array_foreach (json_object_get(release, "files"), i, file) {
        AUTO_BUFFER struct buffer url = buffer_new(TARGET_MAX_BYTES);

        buffer_printf(&url, "%s/v1/links/%s/", base, json_get_text(release, "link"));
        percent_encode(&url, slice_text(json_get_text(file, "name")), "/");
        if (!buffer_ok(&url, err) || !json_put(file, "url", json_string(buffer_text(&url)), err) ||
            !json_put(file, "expires_at", json_incref(json_object_get(release, "expires_at")), err))
            return false;
    }
    return true;
}

bool releases_list(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *releases = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;
    json_t *release;
    size_t i;

    if (!paging_read(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !link_list(db, &exchange->caller, &page, &releases, err))
        return false;
    json_array_foreach (releases, i, release)
        if (!add_urls(exchange->gateway->url, release, err))
            return false;
    return paging_respond(exchange, &page, "releases", releases, err);
}

bool releases_revoke(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *release = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           release_revoke(db, &exchange->caller, exchange->params[0],
                          json_get_text(exchange->json, "reason"), &release, err) &&
           db_commit(db, err) && respond_json(&exchange->response, 200, TAKE(release), err);
}
