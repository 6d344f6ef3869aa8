#include "server/web/grid.h"

#include "common/base/io.h"
#include "inspection/snapshot.h"
#include "server/web/grid_view.h"

/* A page runs one worker at a time, so this bounds the workers of all pages together. */
enum { PAGES_AT_ONCE = 4 };
#define TURN_WAIT_MS (30 * SECOND_MS)
#define OUTLINE_MAX_BYTES (64 * MIB)

static const char *const render_checks[] = {CHECK_RENDER, NULL};

/* What the worker needs to read one report. */
struct stored_rows {
    struct policy policy; /* the task's, with the fields that its queries gave */
    json_t *withheld;     /* borrowed from the verdict */
    int tables;
};

struct grid {
    const struct inspector *inspector;
    const struct task *task;
    struct stored_rows rows, earlier;
    json_t *outline;
    struct grid_view view;
    struct reply reply;
};

static void grid_free(struct grid *grid)
{
    policy_free(&grid->rows.policy);
    close_fd(&grid->rows.tables);
    policy_free(&grid->earlier.policy);
    close_fd(&grid->earlier.tables);
    json_release(&grid->outline);
    grid_view_free(&grid->view);
    reply_free(&grid->reply);
}

static bool open_rows(struct store *store, const struct task *task, const struct job *job,
                      struct stored_rows *out, struct error *err)
{
    out->withheld = json_object_get(job->verdict, "withheld");
    return policy_with_fields(&task->policy, json_object_get(job->verdict, "fields"), &out->policy,
                              err) &&
           blob_open(store, job->tables_blob, &out->tables, err);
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
                                       grid->rows.withheld);
    AUTO_BUFFER struct buffer text = buffer_new(OUTLINE_MAX_BYTES);
    AUTO_SNAPSHOT struct snapshot written = {0};
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pack = -1;

    if (!io_scratch_file(grid->inspector->scratch, &pack, err))
        return false;
    struct order order = {"render",
                          "render",
                          render_checks,
                          &grid->rows.policy,
                          args,
                          .reads = FILES({"tables", grid->rows.tables}),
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

static int64_t total_of(const struct grid *grid)
{
    int64_t total = json_get_int(grid->reply.data, "total");

    return total < 0 || total > INT32_MAX ? 0 : total;
}

static bool read_rows(struct grid *grid, struct error *err)
{
    AUTO_JSON json_t *args = grid_view_args(&grid->view);
    bool is_compared = grid->earlier.tables >= 0;
    struct order order = {"render",
                          "page",
                          render_checks,
                          &grid->rows.policy,
                          args,
                          .reads = FILES({"tables", grid->rows.tables},
                                         {is_compared ? "earlier" : NULL, grid->earlier.tables})};

    if (!json_put(args, "withheld", json_pack("O?", grid->rows.withheld), err) ||
        (is_compared && !json_put(args, "earlier",
                                  json_pack("{sO sO*}", "policy", grid->earlier.policy.document,
                                            "withheld", grid->earlier.withheld),
                                  err)))
        return false;
    reply_free(&grid->reply);
    return call_worker(grid->inspector, &order, &grid->reply, err) || fail_unavailable(err);
}

/* A page past the end gives the last. */
static bool read_page(struct grid *grid, struct error *err)
{
    if (!read_rows(grid, err))
        return false;
    int64_t last = grid_view_last_page(&grid->view, total_of(grid));

    if (grid->view.page <= last)
        return true;
    grid->view.page = last;
    return read_rows(grid, err);
}

/* `change` is the worker's for this row, or NULL. */
static json_t *line_of(const json_t *columns, const json_t *row, const json_t *change)
{
    AUTO_JSON json_t *cells = json_array();
    const json_t *cell;
    size_t i;

    json_array_foreach (row, i, cell) {
        const json_t *column = json_array_get(columns, i);
        const char *was = json_string_value(json_array_get(json_object_get(change, "was"), i));

        if (json_array_append_new(cells,
                                  json_pack("{sO ss? ss? ss* so*}", "text", cell, "class",
                                            json_get_text(column, "class"), "label",
                                            json_get_text(column, "label"), "change",
                                            i ? NULL : json_get_text(change, "kind"), "before",
                                            was ? json_pack("{ss}", "was", was) : NULL)))
            return NULL;
    }
    return json_pack("{sO}", "cells", cells);
}

static json_t *lines_of(const struct grid *grid)
{
    const json_t *columns = json_object_get(grid->view.table, "columns"), *row;
    const json_t *changes = json_object_get(grid->reply.data, "changes");
    AUTO_JSON json_t *lines = json_array();
    size_t i;

    json_array_foreach (json_object_get(grid->reply.data, "rows"), i, row)
        if (json_array_append_new(lines, line_of(columns, row, json_array_get(changes, i))) < 0)
            return NULL;
    return TAKE(lines);
}

static json_t *tabs_of(const struct grid *grid)
{
    const json_t *tables = json_object_get(grid->outline, "tables"), *table;
    AUTO_JSON json_t *tabs = json_array();
    size_t i;

    json_array_foreach (tables, i, table)
        if (json_array_size(tables) > 1 &&
            json_array_append_new(tabs, json_pack("{ss si sb}", "title",
                                                  json_get_text(table, "title"), "number",
                                                  (int)i + 1, "is_current", i == grid->view.index)))
            return NULL;
    return TAKE(tabs);
}

/* The first cell of each line leads to that line's rows. The address holds no value of theirs. */
static bool link_summary(const json_t *block, size_t table, struct error *err)
{
    const json_t *line;
    size_t i;

    json_array_foreach (json_object_get(json_object_get(block, "as_grid"), "lines"), i, line)
        if (!json_put(json_array_get(json_object_get(line, "cells"), 0), "rows_query",
                      json_sprintf("table=%zu&line=%zu", table + 1, i + 1), err))
            return false;
    return true;
}

static bool link_summaries(const json_t *outline, struct error *err)
{
    const json_t *block, *table;
    size_t b, t;

    json_array_foreach (json_object_get(outline, "blocks"), b, block)
        json_array_foreach (json_object_get(outline, "tables"), t, table)
            if (json_equal(json_object_get(block, "summary_of"), json_object_get(table, "name")) &&
                !link_summary(block, t, err))
                return false;
    return true;
}

static bool add_values(const struct grid *grid, json_t *values, struct error *err)
{
    const char *title = json_get_text(grid->outline, "title");
    bool is_titled =
        title && json_text_is(json_object_get(json_object_get(values, "origin"), "title"), title);

    return link_summaries(grid->outline, err) &&
           json_put(values, "grid",
                    json_pack("{sO sb sb sO so so}", "document", grid->outline, "needs_title",
                              !is_titled, "has_pdf",
                              names_find(grid->rows.policy.release.formats, "pdf") >= 0, "table",
                              grid->view.table, "tabs", tabs_of(grid), "lines", lines_of(grid)),
                    err) &&
           grid_view_add_controls(&grid->view, grid->reply.data, total_of(grid),
                                  json_object_get(values, "grid"), err);
}

bool grid_add(struct exchange *exchange, const struct task *task, const struct job *job,
              const struct received *earlier, json_t *values, struct error *err)
{
    struct store *store = exchange->gateway->store;

    if (!job_has_report(job))
        return true;
    AUTO_TURN struct turns *turn =
        turn_take(&exchange->front->pages, PAGES_AT_ONCE, clock_monotonic() + TURN_WAIT_MS);
    AUTO(grid_free)
    struct grid grid = {&exchange->gateway->inspector, task, .rows.tables = -1,
                        .earlier.tables = -1};

    if (!turn)
        return fail_as(err, ERROR_BUSY, "many reports are being drawn just now. Reload the page");
    if (!open_rows(store, task, job, &grid.rows, err) ||
        (earlier && !open_rows(store, &earlier->link.task, &earlier->job, &grid.earlier, err)))
        return false;
    return read_outline(&grid, err) &&
           grid_view_read(exchange, json_object_get(grid.outline, "tables"), earlier != NULL,
                          &grid.view, err) &&
           read_page(&grid, err) && add_values(&grid, values, err);
}
