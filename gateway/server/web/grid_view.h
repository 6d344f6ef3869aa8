/* grid_view.h: which of a report's rows an address asks for, and the links to other views of them.
 *
 * What the report does not have is passed over, so that an old or decorated address still shows. */
#pragma once

#include "server/http/exchange.h"

/* It starts zeroed, and borrows from the exchange and the outline. */
struct grid_view {
    size_t index;
    json_t *table; /* of the outline */
    int64_t page, page_rows;
    json_t *parameters; /* those that count, as texts, without the page */
    json_t *conditions; /* [{column, label, text}] */
};

void grid_view_free(struct grid_view *view);

/* `tables` are the outline's. `changes` counts only if `is_compared`. */
MUST_USE bool grid_view_read(const struct exchange *exchange, const json_t *tables,
                             bool is_compared, struct grid_view *out, struct error *err);

/* For the render worker's operation `page`. */
json_t *grid_view_args(const struct grid_view *view);

int64_t grid_view_last_page(const struct grid_view *view, int64_t total);

/* Adds what grid.html needs to lead elsewhere: the headings' links, the form's fields, the filters
 * in force, the kinds of change and the pager. `reply` is the worker's, with `total` rows. */
MUST_USE bool grid_view_add_controls(const struct grid_view *view, const json_t *reply,
                                     int64_t total, json_t *grid, struct error *err);
