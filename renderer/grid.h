/* grid.h: lines of values under headings. Rows, summaries, pivots and the figures of a chart are
 * all grids, so a format has one way to draw them. */
#pragma once

#include "renderer/table.h"

#define LABEL_OTHERS "All others"

enum line_role { LINE_ROW, LINE_SUBTOTAL, LINE_TOTAL };

struct line {
    enum line_role role;
    struct value *values; /* one for each column */
};

struct grid {
    struct column *columns;
    size_t width, line_count;
    size_t lead_count; /* of the first columns, which say what a line is */

    /* Either the lines are held, or each is read from the table when it is asked for. */
    struct line *lines;
    const struct table *table;
};

/* With room for that many lines of empty values, and none in use. */
MUST_USE bool grid_open(size_t width, size_t room, struct arena *arena, struct grid *out,
                        struct error *err);

/* Every row of the table, and nothing else. */
MUST_USE bool grid_of_rows(const struct table *table, struct arena *arena, struct grid *out,
                           struct error *err);

/* The first `shown` rows, with the view's shares, subtotals and totals, which count every row. */
MUST_USE bool grid_of_view(const struct table *table, const struct report_view *view, size_t shown,
                           struct texts *texts, struct grid *out, struct error *err);

/* Its values last until the next line is asked for. */
struct line grid_line(const struct grid *grid, size_t index);
