/* paging.h: ?limit= and ?cursor= on the way in, and "next" on the way out. */
#pragma once

#include "http/exchange.h"
#include "jobs/page.h"

#define PAGING_QUERY NAMES("limit", "cursor")

MUST_USE bool paging_read(const struct exchange *exchange, struct page *out, struct error *err);

/* Answers {KEY: rows, "next": the next page's URL or null}. Borrows `rows`. */
MUST_USE bool paging_respond(struct exchange *exchange, const struct page *page, const char *key,
                             json_t *rows, struct error *err);
