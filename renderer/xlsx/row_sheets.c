#include <math.h>

#include "renderer/naming.h"
#include "renderer/xlsx/sheets.h"

enum {
    SHEET_ROWS = LXW_ROW_MAX - 1, /* beneath the header */
    MIN_WIDTH = 8,
    MAX_WIDTH = 60,
    HEADER_POINTS = 32,  /* the filter's button goes beneath the label, not over it */
    FITTED_COLUMNS = 10, /* more would print too small on one page's width */
};

/* Numbers are measured in every row: one that does not fit shows as ###. */
static bool set_widths(struct book *book, lxw_worksheet *sheet, const struct grid *rows,
                       struct error *err)
{
    AUTO_FREE double *widths = calloc(rows->width, sizeof *widths);

    if (!widths)
        return fail_memory(err);
    for (size_t row = 0; row < rows->line_count; row++) {
        const struct value *values = grid_line(rows, row).values;

        for (size_t i = 0; i < rows->width; i++)
            widths[i] = fmax(
                widths[i], (double)value_spell(&rows->columns[i], &values[i], &book->scratch).len);
    }
    for (size_t i = 0; i < rows->width; i++) {
        double label = (double)strlen(rows->columns[i].label) + 3;
        double width = fmax(widths[i] + 2, fmax(label, MIN_WIDTH));

        book_check(book, worksheet_set_column(sheet, (lxw_col_t)i, (lxw_col_t)i,
                                              fmin(width, MAX_WIDTH), NULL));
    }
    return true;
}

static bool write_sheet(struct book *book, const struct grid *rows, size_t first, struct error *err)
{
    const struct table *table = rows->table;
    size_t left = rows->line_count - first, count = left < SHEET_ROWS ? left : SHEET_ROWS;
    const char *title = table->layout->view.title;
    bool is_titled = title && slice_is(table->name, table->layout->output->pattern);
    struct spot spot;

    if (!book_add_sheet(book, is_titled ? slice_text(title) : naming_stem(table->name), &spot,
                        err) ||
        !set_widths(book, spot.sheet, rows, err))
        return false;
    worksheet_freeze_panes(spot.sheet, 1, 0);
    if (rows->width <= FITTED_COLUMNS)
        worksheet_fit_to_pages(spot.sheet, 1, 0);
    book_check(book, worksheet_set_row(spot.sheet, 0, HEADER_POINTS, NULL));
    book_check(book, worksheet_repeat_rows(spot.sheet, 0, 0));
    book_check(book, worksheet_autofilter(spot.sheet, 0, 0, (lxw_row_t)count,
                                          (lxw_col_t)(rows->width - 1)));
    book_lines(book, &spot, rows, first, count);
    return true;
}

bool row_sheets_write(struct book *book, const struct grid *rows, struct error *err)
{
    if (rows->width > LXW_COL_MAX)
        return fail(err, "a sheet holds %d columns. Take xlsx out of the policy's formats",
                    LXW_COL_MAX);
    for (size_t first = 0; !first || first < rows->line_count; first += SHEET_ROWS)
        if (!write_sheet(book, rows, first, err))
            return false;
    return true;
}
