/* columns.h: a grid set in columns on pages, with nothing lost.
 *
 * Its header is repeated on every page. A tall cell runs on over pages. A grid too wide for the
 * page is set in smaller type, then turned on its side, and at last drawn in parts, a few columns
 * at a time, each beside the line's number and the first column. */
#pragma once

#include "renderer/pdf/pages.h"

bool columns_need_landscape(struct fonts *fonts, const struct grid *grid);

/* The block's caption, and the first `line_count` lines of its grid. */
void columns_draw(struct pages *pages, const struct block *block, size_t line_count);
