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

/* The midnight that is `days_on` after the start of the day. An empty day leaves `*out` alone. */
static bool read_day(const char *day, const char *zone, int days_on, int64_t *out,
                     struct error *err)
{
    int64_t start, length, east;

    if (!day[0])
        return true;
    if (!clock_parse(day, &start, &length) || length != DAY_MS)
        return fail_as(err, ERROR_INVALID, "write a date as YYYY-MM-DD");
    if (!clock_parse_zone(zone, &east))
        return fail_as(err, ERROR_INVALID, "give a time zone in minutes east of UTC");
    *out = start + days_on * DAY_MS - east;
    return true;
}

bool listing_days(const struct exchange *exchange, int64_t *since, int64_t *until,
                  struct error *err)
{
    *since = 0;
    *until = INT64_MAX;
    return read_day(page_query(exchange, "from"), page_query(exchange, "from_zone"), 0, since,
                    err) &&
           read_day(page_query(exchange, "to"), page_query(exchange, "to_zone"), 1, until, err) &&
           (*since < *until ||
            fail_as(err, ERROR_INVALID, "the first date is after the second. Swap them"));
}
