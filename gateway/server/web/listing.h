/* listing.h: a list that is shown newest first, a page at a time, with older.html under it. */
#pragma once

#include "server/web/page.h"
#include "state/store/page.h"

MUST_USE bool listing_begin(const struct exchange *exchange, struct page *out, struct error *err);

/* What older.html wants as `listing`, on a page that holds more than the list. */
json_t *listing_links(const struct exchange *exchange, const char *path, const struct page *page);

/* The template sees `rows`, which this borrows. */
MUST_USE bool listing_respond(struct exchange *exchange, const struct view *view,
                              const struct page *page, json_t *rows, struct error *err);

/* The days `from` and `to`, both whole, as since <= time < until. The page's script sends their
 * distances from UTC in minutes, as `from_zone` and `to_zone`. What is no date, or two in the wrong
 * order, is ERROR_INVALID. */
MUST_USE bool listing_days(const struct exchange *exchange, int64_t *since, int64_t *until,
                           struct error *err);
