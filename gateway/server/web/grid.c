#include "server/web/grid.h"

#include "server/web/grid_rows.h"
#include "server/web/grid_view.h"

struct grid {
    struct stored_report report, earlier;
    json_t *outline;
    struct grid_view view;
    json_t *page;
};

static void grid_free(struct grid *grid)
{
    stored_report_free(&grid->report);
    stored_report_free(&grid->earlier);
    json_release(&grid->outline);
    grid_view_free(&grid->view);
    json_release(&grid->page);
}

static int64_t total_of(const struct grid *grid)
{
    int64_t total = json_get_int(grid->page, "total");

    return total < 0 || total > INT32_MAX ? 0 : total;
}

static bool read_rows(struct grid *grid, struct error *err)
{
    AUTO_JSON json_t *args = grid_view_args(&grid->view);

    json_release(&grid->page);
    return stored_report_page(&grid->report, grid->earlier.job ? &grid->earlier : NULL, args,
                              &grid->page, err);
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
    const json_t *changes = json_object_get(grid->page, "changes");
    AUTO_JSON json_t *lines = json_array();
    size_t i;

    json_array_foreach (json_object_get(grid->page, "rows"), i, row)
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
                              names_find(grid->report.policy.release.formats, "pdf") >= 0, "table",
                              grid->view.table, "tabs", tabs_of(grid), "lines", lines_of(grid)),
                    err) &&
           grid_view_add_controls(&grid->view, grid->page, total_of(grid),
                                  json_object_get(values, "grid"), err);
}

bool grid_add(struct exchange *exchange, const struct task *task, const struct job *job,
              const struct received *earlier, json_t *values, struct error *err)
{
    const struct gateway *gateway = exchange->gateway;

    if (!job_has_report(job))
        return true;
    /* A page runs one worker at a time, so this bounds the workers of all pages together. */
    AUTO_TURN struct turn *turn =
        turn_take(&exchange->front->pages, task->tenant,
                  clock_monotonic() + (int64_t)gateway->config.limits.client_time);
    AUTO(grid_free) struct grid grid = {0};

    if (!turn)
        return fail_as(err, ERROR_BUSY, "many reports are being drawn just now. Reload the page");
    if (!stored_report_open(gateway, task, job, &grid.report, err) ||
        (earlier &&
         !stored_report_open(gateway, &earlier->link.task, &earlier->job, &grid.earlier, err)))
        return false;
    return stored_report_outline(&grid.report, &grid.outline, err) &&
           grid_view_read(exchange, json_object_get(grid.outline, "tables"), earlier != NULL,
                          &grid.view, err) &&
           read_page(&grid, err) && add_values(&grid, values, err);
}
