#include "server/web/listing.h"

#include "server/api/paging.h"

enum { LISTING_ROWS = 25 };

bool listing_begin(const struct exchange *exchange, struct page *out, struct error *err)
{
    if (!paging_read(exchange, out, err))
        return false;
    out->limit = LISTING_ROWS;
    return true;
}

json_t *listing_links(const struct exchange *exchange, const char *path, const struct page *page)
{
    json_t *older = page->has_next ? json_string(paging_cursor(page).text) : json_null();

    return json_pack("{ss so sb}", "path", path, "older", older, "has_newer",
                     page_query(exchange, "cursor")[0] != '\0');
}

bool listing_respond(struct exchange *exchange, const struct view *view, const struct page *page,
                     json_t *rows, struct error *err)
{
    return page_respond(
        exchange, view,
        json_pack("{sO so}", "rows", rows, "listing", listing_links(exchange, view->section, page)),
        err);
}
