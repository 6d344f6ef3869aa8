#include "state/store/page.h"

#include <stdio.h>

void page_trim(struct page *page, json_t *rows)
{
    size_t limit = (size_t)page->limit;

    page->has_next = json_array_size(rows) > limit;
    if (!page->has_next)
        return;
    json_array_remove(rows, limit);
    const json_t *last = json_array_get(rows, limit - 1);

    page->before = json_get_int(last, "created_at");
    snprintf(page->before_id.text, sizeof page->before_id.text, "%s", json_get_text(last, "id"));
}
