/* sheets.h: the parts of a workbook. */
#pragma once

#include "renderer/xlsx/book.h"

enum { ROW_PIXELS = 20, DRAWING_PIXELS = 820 /* the width of a chart */ };

/* The document, less its listings, from the top of a new sheet. */
MUST_USE bool document_sheet_write(struct book *book, struct spot spot, struct error *err);

/* The rows of one table, on as many sheets as they need. */
MUST_USE bool row_sheets_write(struct book *book, const struct grid *rows, struct error *err);

/* Excel draws it, from the cells of its grid, whose header is at `figures`. Moves down past it. */
void chart_insert(struct book *book, struct spot *spot, const struct chart *chart,
                  struct spot figures);
