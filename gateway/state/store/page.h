/* page.h: listing rows newest first, a page at a time, by (created_at, id). */
#pragma once

#include "common/base/json.h"
#include "common/crypto/random.h"

/* A query takes rows with `(created_at, id) < (before, before_id)`, and one more than `limit`,
 * which shows that there is a next page. */
struct page {
    int64_t before;
    struct id before_id;
    int64_t limit;
    bool has_next; /* set by page_trim, which also moves `before` on */
};

enum { PAGE_DEFAULT = 100, PAGE_MAX = 1000 };

void page_trim(struct page *page, json_t *rows);
