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
    STYLE_SUBTOTAL,
    STYLE_TEXT_RIGHT,
    STYLE_CODE,
    STYLE_CAPTION,
    STYLE_NOTE,
    /* Only Lazaret's own words stand on a tint. */
    STYLE_ORIGIN,
    STYLE_ORIGIN_JOBS,
    STYLE_WARNING,
    STYLE_PANEL,
    STYLE_PANEL_HEADING,
    STYLE_PANEL_LABEL,
    STYLE_QUERY,
    STYLE_COUNT,
};

struct book {
    const struct rendering *rendering;
    lxw_workbook *workbook;
    lxw_format *styles[STYLE_COUNT];
    struct buffer formats; /* those made as they were needed */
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

/* Of all the tables. */
uint64_t book_cells(const struct rendering *rendering);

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

/* Part of a run. */
struct fragment {
    struct slice text;
    const struct run *run;
};

/* Together they must fit in a cell. */
void book_fragments(struct book *book, struct spot *spot, const struct fragment *fragments,
                    size_t count, enum style style);

/* The grid's header and `count` of its lines. Moves to the row after them. */
void book_lines(struct book *book, struct spot *spot, const struct grid *grid, size_t first,
                size_t count);

/* A number format, in Excel's words. */
struct pattern {
    char text[40];
};

struct pattern book_pattern(const struct column *column, unsigned decimals);
lxw_format *book_number_format(struct book *book, const struct column *column, enum line_role role);

static inline void next_row(struct spot *spot)
{
    spot->row++;
    spot->column = 0;
}
