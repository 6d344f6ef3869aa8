#include "server/api/paging.h"

#include <inttypes.h>
#include <stdio.h>

bool paging_read_cursor(struct slice cursor, struct page *out)
{
    struct slice time;
    uint64_t before;

    if (!slice_split(&cursor, '.', &time) || !slice_to_u64(time, &before) || before > INT64_MAX)
        return false;
    out->before = (int64_t)before;
    return slice_to_text(cursor, out->before_id.text, sizeof out->before_id.text);
}

struct cursor paging_cursor(const struct page *page)
{
    struct cursor cursor;

    snprintf(cursor.text, sizeof cursor.text, "%" PRId64 ".%s", page->before, page->before_id.text);
    return cursor;
}

bool paging_read(const struct exchange *exchange, struct page *out, struct error *err)
{
    const char *limit = json_get_text(exchange->target.query, "limit");
    const char *cursor = json_get_text(exchange->target.query, "cursor");
    uint64_t count = PAGE_DEFAULT;

    if (limit && (!slice_to_u64(slice_text(limit), &count) || count < 1 || count > PAGE_MAX))
        return fail_as(err, ERROR_INVALID, "\"limit\" must be from 1 to %d", PAGE_MAX);
    *out = (struct page){.before = INT64_MAX, .limit = (int64_t)count};
    return !cursor || paging_read_cursor(slice_text(cursor), out) ||
           fail_as(err, ERROR_INVALID, "\"cursor\" must come from an earlier page's \"next\"");
}

bool paging_respond(struct exchange *exchange, const struct page *page, const char *key,
                    json_t *rows, struct error *err)
{
    json_t *next = page->has_next ? json_sprintf("%s%s?limit=%" PRId64 "&cursor=%s",
                                                 exchange->gateway->url, exchange->route->pattern,
                                                 page->limit, paging_cursor(page).text)
                                  : json_null();

    return respond_json(&exchange->response, 200, json_pack("{sO so}", key, rows, "next", next),
                        err);
}
