/* All that was made from an export, as a sheet. */
#include "compliance/history/lineage.h"

#include "common/base/clock.h"
#include "server/api/history/feed.h"
#include "server/api/history/routes.h"

#define COLUMNS "title", "attempt", "status", "ordered_by", LINEAGE_ACTS, "policy", "id"

struct lineage_feed {
    struct feed feed;
    struct principal caller;
    json_t *export;
    struct page page;
};

static void add_row(struct buffer *out, const json_t *row)
{
    buffer_add_text(out, clock_format(json_get_int(row, "created_at")).text);
    for (const char *const *key = NAMES(COLUMNS); *key; key++) {
        const json_t *value = json_object_get(row, *key);
        AUTO_BUFFER struct buffer cell = buffer_new(out->max);

        if (json_is_integer(value))
            buffer_printf(&cell, "%lld", (long long)json_integer_value(value));
        buffer_add(&cell, slice_text(json_string_value(value)));
        for (size_t i = 0; i < json_array_size(value); i++)
            buffer_printf(&cell, "%s%s", i ? ", " : "",
                          json_string_value(json_array_get(value, i)));
        if (!value && json_get_bool(row, "withheld"))
            buffer_add_text(&cell, "withheld");
        feed_add_cell(out, buffer_slice(&cell));
        out->failed |= cell.failed;
    }
    buffer_add_text(out, "\r\n");
}

/* The first row is the export itself. */
static bool add_head(struct buffer *out, json_t *export, struct error *err)
{
    AUTO_JSON json_t *row =
        json_pack("{sO ss sO}", "title", json_object_get(export, "name"), "status", "uploaded",
                  "ordered_by", json_object_get(export, "uploader"));

    if (json_object_update(row, export) != 0)
        return fail_memory(err);
    buffer_add_text(out, "\xEF\xBB\xBF"
                         "at");
    for (const char *const *key = NAMES(COLUMNS); *key; key++)
        buffer_printf(out, ",%s", *key);
    buffer_add_text(out, "\r\n");
    add_row(out, row);
    return true;
}

static bool fill(struct feed *feed, struct db *db, struct error *err)
{
    struct lineage_feed *source = (struct lineage_feed *)feed;
    AUTO_JSON json_t *rows = NULL;

    if ((!source->page.has_next && !add_head(&feed->out, source->export, err)) ||
        !lineage_list(db, &source->caller, source->export, &source->page, &rows, err))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(&feed->out, json_array_get(rows, i));
    feed->is_done = !source->page.has_next;
    return true;
}

static void close_lineage(struct feed *feed)
{
    principal_free(&((struct lineage_feed *)feed)->caller);
    json_release(&((struct lineage_feed *)feed)->export);
}

bool lineage_download(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *export = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !lineage_open(db, &exchange->caller, exchange->params[0], &export, err))
        return false;
    struct lineage_feed *source = malloc(sizeof *source);

    if (!source)
        return fail_memory(err);
    *source = (struct lineage_feed){{.fill = fill, .close = close_lineage},
                                    exchange->caller,
                                    TAKE(export),
                                    {.before = INT64_MAX, .limit = PAGE_DEFAULT}};
    json_incref(source->caller.groups);
    feed_respond(exchange, &source->feed, "text/csv; charset=utf-8", "made-from-export.csv");
    return true;
}
