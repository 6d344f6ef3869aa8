/* paging.h: ?limit= and ?cursor= on the way in, and "next" on the way out. */
#pragma once

#include "server/http/exchange.h"
#include "state/store/page.h"

#define PAGING_QUERY NAMES("limit", "cursor")

/* Where a page starts, as text. A client may send back anything in its place. */
struct cursor {
    char text[sizeof "-9223372036854775808." + sizeof(struct id)];
};

struct cursor paging_cursor(const struct page *page);
MUST_USE bool paging_read_cursor(struct slice cursor, struct page *out);

MUST_USE bool paging_read(const struct exchange *exchange, struct page *out, struct error *err);

/* Answers {KEY: rows, "next": the next page's URL or null}. Borrows `rows`. */
MUST_USE bool paging_respond(struct exchange *exchange, const struct page *page, const char *key,
                             json_t *rows, struct error *err);
