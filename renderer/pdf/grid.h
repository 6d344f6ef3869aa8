/* grid.h: a table on pages, with nothing lost.
 *
 * Its header is repeated on every page. A tall cell runs on over pages. A table too wide for an
 * upright page is turned on its side, and one too wide for that is drawn in parts, a few columns
 * at a time, each beside the row's number and the first column. */
#pragma once

#include "renderer/pdf/pages.h"

struct grid {
    const char *heading;
    const json_t *columns; /* [{label, numeric}] */
    const json_t *rows;    /* [[text]] */
    const json_t *total;   /* [text], or NULL */
};

MUST_USE bool grid_draw(struct pages *pages, const struct grid *grid, struct error *err);
