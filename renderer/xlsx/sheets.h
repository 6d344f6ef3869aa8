/* sheets.h: the two kinds of sheet in a workbook. */
#pragma once

#include "renderer/xlsx/book.h"

/* The title, each table's summary and chart, and the statement. */
MUST_USE bool summary_sheet_write(struct book *book, struct error *err);

/* The rows of one table, on as many sheets as they need. */
MUST_USE bool row_sheets_write(struct book *book, size_t index, struct error *err);
