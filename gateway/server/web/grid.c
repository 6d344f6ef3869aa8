#include "server/web/grid.h"

#include "common/base/io.h"
#include "inspection/snapshot.h"
#include "server/web/display.h"
#include "server/web/page.h"

enum { GRID_ROWS = 50, GRID_MAX_CELLS = 50000, FILTER_MAX_CHARACTERS = 200 };
#define OUTLINE_MAX_BYTES (64 * MIB)

static const char *const render_checks[] = {CHECK_RENDER, NULL};

struct grid {
    const struct inspector *inspector;
    const struct task *task;
    const json_t *verdict;
    struct policy policy; /* the task's, with the fields that its queries gave */
    int tables;
    json_t *outline;

    /* What was asked for, made valid. */
    size_t index;
    json_t *table; /* borrowed from the outline */
    const char *sort, *filter;
    bool descending;
    int64_t page, page_rows;

    struct reply reply; /* {rows, total} */
};

static void grid_free(struct grid *grid)
{
    policy_free(&grid->policy);
    close_fd(&grid->tables);
    json_release(&grid->outline);
    reply_free(&grid->reply);
}

/* A worker's own words may quote a row, and this error reaches the log. */
static bool fail_unavailable(struct error *err)
{
    return fail_as(err, ERROR_UNAVAILABLE, "the report could not be drawn just now");
}

static bool read_outline(struct grid *grid, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{s[s] ss sO*}", "formats", "json", "classification",
                                       classification_names[grid->task->classification], "withheld",
                                       json_object_get(grid->verdict, "withheld"));
    AUTO_BUFFER struct buffer text = buffer_new(OUTLINE_MAX_BYTES);
    AUTO_SNAPSHOT struct snapshot written = {0};
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pack = -1;

    if (!io_scratch_file(grid->inspector->scratch, &pack, err))
        return false;
    struct order order = {"render",
                          "render",
                          render_checks,
                          &grid->policy,
                          args,
                          .reads = FILES({"tables", grid->tables}),
                          .writes = FILES({"json", pack})};

    if (!call_worker(grid->inspector, &order, &reply, err) ||
        !snapshot_of_pack(grid->inspector, pack, &written, err) || !written.is_frozen)
        return fail_unavailable(err);
    const struct snapshot_file *file = snapshot_find(&written, "report.json");
    void *bytes = file ? buffer_extend(&text, file->size) : NULL;

    if (!bytes)
        return fail_unavailable(err);
    return io_read_at(written.pack, bytes, text.len, file->offset, err) &&
           json_parse(buffer_slice(&text), &grid->outline, err);
}

/* A number from 1 to `most`. Anything else gives the nearest, so that an old link still shows. */
static int64_t number_within(const char *text, int64_t most)
{
    uint64_t number;

    if (!slice_to_u64(slice_text(text), &number) || number < 1 || most < 1)
        return 1;
    return number > (uint64_t)most ? most : (int64_t)number;
}

static bool choose(struct grid *grid, const struct exchange *exchange, struct error *err)
{
    const json_t *tables = json_object_get(grid->outline, "tables"), *columns, *column;
    size_t i;

    grid->index =
        (size_t)number_within(page_query(exchange, "table"), (int64_t)json_array_size(tables)) - 1;
    grid->table = json_array_get(tables, grid->index);
    columns = json_object_get(grid->table, "columns");
    if (json_array_size(columns) == 0 || json_array_size(columns) > GRID_MAX_CELLS)
        return fail_unavailable(err);
    grid->sort = "";
    json_array_foreach (columns, i, column)
        if (json_text_is(json_object_get(column, "name"), page_query(exchange, "sort")))
            grid->sort = page_query(exchange, "sort");
    grid->descending = grid->sort[0] && strcmp(page_query(exchange, "order"), "descending") == 0;
    grid->filter = page_query(exchange, "q");
    grid->page = number_within(page_query(exchange, "page"), INT32_MAX);
    grid->page_rows = i * GRID_ROWS > GRID_MAX_CELLS ? (int64_t)(GRID_MAX_CELLS / i) : GRID_ROWS;
    return true;
}

static int64_t total_of(const struct grid *grid)
{
    int64_t total = json_get_int(grid->reply.data, "total");

    return total < 0 || total > INT32_MAX ? 0 : total;
}

static int64_t last_page(const struct grid *grid)
{
    return total_of(grid) ? (total_of(grid) - 1) / grid->page_rows + 1 : 1;
}

static bool read_rows(struct grid *grid, struct error *err)
{
    AUTO_JSON json_t *args = json_pack(
        "{ss sI sI ss sb ss}", "table", json_get_text(grid->table, "name"), "offset",
        (json_int_t)(grid->page - 1) * grid->page_rows, "limit", (json_int_t)grid->page_rows,
        "sort", grid->sort, "descending", grid->descending, "filter", grid->filter);
    struct order order = {"render",      "page", render_checks,
                          &grid->policy, args,   .reads = FILES({"tables", grid->tables})};

    reply_free(&grid->reply);
    return (args && call_worker(grid->inspector, &order, &grid->reply, err)) ||
           fail_unavailable(err);
}

/* Each heading says how it is sorted now, and how a click would sort it. */
static bool mark_columns(const struct grid *grid, struct error *err)
{
    json_t *column;
    size_t i;

    json_array_foreach (json_object_get(grid->table, "columns"), i, column) {
        bool is_sorted = json_text_is(json_object_get(column, "name"), grid->sort);
        const char *now = grid->descending ? "descending" : "ascending";
        const char *then = is_sorted && !grid->descending ? "descending" : "ascending";

        if (!json_put(column, "sorted", json_string(is_sorted ? now : ""), err) ||
            !json_put(column, "then", json_string(then), err))
            return false;
    }
    return true;
}

static json_t *cells_of(const struct grid *grid)
{
    const json_t *columns = json_object_get(grid->table, "columns"), *row, *cell;
    AUTO_JSON json_t *rows = json_array();
    size_t r, c;

    json_array_foreach (json_object_get(grid->reply.data, "rows"), r, row) {
        json_t *cells = json_array();

        if (json_array_append_new(rows, cells) < 0)
            return NULL;
        json_array_foreach (row, c, cell) {
            const json_t *column = json_array_get(columns, c);

            if (json_array_append_new(cells, json_pack("{sO ss? ss?}", "text", cell, "class",
                                                       json_get_text(column, "class"), "label",
                                                       json_get_text(column, "label"))))
                return NULL;
        }
    }
    return TAKE(rows);
}

static json_t *tabs_of(const struct grid *grid)
{
    const json_t *tables = json_object_get(grid->outline, "tables"), *table;
    AUTO_JSON json_t *tabs = json_array();
    size_t i;

    json_array_foreach (tables, i, table)
        if (json_array_size(tables) > 1 &&
            json_array_append_new(tabs,
                                  json_pack("{ss si sb}", "title", json_get_text(table, "title"),
                                            "number", (int)i + 1, "is_current", i == grid->index)))
            return NULL;
    return TAKE(tabs);
}

static json_t *pager_of(const struct grid *grid)
{
    int64_t before = (grid->page - 1) * grid->page_rows, last = last_page(grid);
    int64_t shown = (int64_t)json_array_size(json_object_get(grid->reply.data, "rows"));

    return json_pack("{so so so sI sI sI}", "from", display_count(before + 1), "to",
                     display_count(before + shown), "total", display_count(total_of(grid)),
                     "previous", (json_int_t)grid->page - 1, "next",
                     (json_int_t)(grid->page < last ? grid->page + 1 : 0), "last",
                     (json_int_t)last);
}

static bool has_report(const json_t *job)
{
    const json_t *file;
    size_t i;

    json_array_foreach (json_object_get(json_object_get(job, "verdict"), "deliverables"), i, file)
        if (!json_get_bool(file, "original"))
            return json_get_text(job, "tables_blob") != NULL;
    return false;
}

bool grid_add(struct exchange *exchange, const struct task *task, const json_t *job, json_t *values,
              struct error *err)
{
    AUTO(grid_free)
    struct grid grid = {&exchange->gateway->inspector, task, json_object_get(job, "verdict"),
                        .tables = -1};

    if (!has_report(job))
        return true;
    if (strlen(page_query(exchange, "q")) > 4 * (size_t)FILTER_MAX_CHARACTERS)
        return fail_as(err, ERROR_INVALID, "search for at most %d characters",
                       FILTER_MAX_CHARACTERS);
    if (!policy_with_fields(&task->policy, json_object_get(grid.verdict, "fields"), &grid.policy,
                            err) ||
        !blob_open(exchange->gateway->store, json_get_text(job, "tables_blob"), &grid.tables,
                   err) ||
        !read_outline(&grid, err) || !choose(&grid, exchange, err) || !read_rows(&grid, err))
        return false;
    if (grid.page > last_page(&grid)) {
        grid.page = last_page(&grid);
        if (!read_rows(&grid, err))
            return false;
    }
    const char *title = json_get_text(grid.outline, "title");
    bool is_titled =
        title && json_text_is(json_object_get(json_object_get(values, "origin"), "title"), title);

    return mark_columns(&grid, err) &&
           json_put(values, "grid",
                    json_pack("{sO sb sb sO si so so so ss ss ss}", "document", grid.outline,
                              "needs_title", !is_titled, "has_pdf",
                              names_find(grid.policy.release.formats, "pdf") >= 0, "table",
                              grid.table, "number", (int)grid.index + 1, "tabs", tabs_of(&grid),
                              "cells", cells_of(&grid), "pager", pager_of(&grid), "sort", grid.sort,
                              "order", grid.descending ? "descending" : "ascending", "q",
                              grid.filter),
                    err);
}
