/* book.h: a workbook of plain values. Nothing that goes through here can become a formula.
 *
 * libxlsxwriter drops a cell that it cannot write and still closes well, so the first failure is
 * kept, and book_close tells. Rows must be written in order. */
#pragma once

#include <xlsxwriter.h>

#include "renderer/format.h"

enum style {
    STYLE_TEXT,
    STYLE_WRAPPED,
    STYLE_DATE,
    STYLE_TITLE,
    STYLE_MARKING,
    STYLE_HEADING,
    STYLE_LABEL,
    STYLE_HEADER,
    STYLE_HEADER_RIGHT,
    STYLE_TOTAL,
    STYLE_TEXT_RIGHT,
    STYLE_COUNT,
};

struct book {
    const struct rendering *rendering;
    lxw_workbook *workbook;
    lxw_format *styles[STYLE_COUNT];
    lxw_format *numbers[2][DECIMAL_MAX_SCALE + 1]; /* by whether it is a total, then by scale */
    json_t *sheet_names;
    struct buffer scratch, escaped;
    size_t cut_cells;
    lxw_error failure;
};

/* Where the next cell goes. */
struct spot {
    lxw_worksheet *sheet;
    lxw_row_t row;
    lxw_col_t column;
};

#define AUTO_BOOK AUTO(book_free)

/* `*book` must start zeroed, and needs book_free whatever the result. */
MUST_USE bool book_open(struct book *book, const struct rendering *rendering, struct error *err);
MUST_USE bool book_close(struct book *book, struct slice name, struct error *err);
void book_free(struct book *book);

/* Named as near to `wanted` as Excel allows, with the classification on every printed page. */
MUST_USE bool book_add_sheet(struct book *book, struct slice wanted, struct spot *out,
                             struct error *err);

void book_check(struct book *book, lxw_error result);

/* Each writes one cell, and moves to the right. Text must have come through spell.h. */
void book_text(struct book *book, struct spot *spot, struct slice text, enum style style);
void book_number(struct book *book, struct spot *spot, sum_t minor, unsigned scale, bool is_total);

/* A row of labels, from [{label, numeric}]. Moves to the next row. */
void book_header(struct book *book, struct spot *spot, const json_t *columns);

static inline void next_row(struct spot *spot)
{
    spot->row++;
    spot->column = 0;
}

/* Excel keeps 15 digits. A longer number is written as text, which keeps them all. */
static inline bool book_holds(sum_t minor)
{
    return minor < INT64_C(1000000000000000) && minor > -INT64_C(1000000000000000);
}
