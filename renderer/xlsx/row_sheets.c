#include <math.h>
#include <time.h>

#include "renderer/naming.h"
#include "renderer/xlsx/sheets.h"

enum {
    SHEET_ROWS = LXW_ROW_MAX - 1, /* beneath the header */
    MIN_WIDTH = 8,
    MAX_WIDTH = 60,
    HEADER_POINTS = 32,  /* the filter's button goes beneath the label, not over it */
    FITTED_COLUMNS = 10, /* more would print too small on one page's width */
    EXACT_DIGITS = 15,
};

/* Only if Excel would give back the same digits. */
static bool as_number(struct slice spelled, double *out)
{
    char text[40], *end;

    if (!slice_to_text(spelled, text, sizeof text) || strspn(text, "0123456789+-.eE") < spelled.len)
        return false;
    size_t digits = 0;

    for (const char *at = text + strspn(text, "+-0."); *at && *at != 'e' && *at != 'E'; at++)
        digits += *at != '.';
    *out = strtod(text, &end);
    return end != text && !*end && digits <= EXACT_DIGITS && (isnormal(*out) || !digits);
}

/* Excel's calendar is wrong before March 1900. */
static bool as_date(struct slice spelled, lxw_datetime *out)
{
    char text[sizeof "2000-01-01"];
    struct tm day = {0};
    const char *end = slice_to_text(spelled, text, sizeof text) ? strptime(text, "%F", &day) : NULL;

    *out = (lxw_datetime){.year = day.tm_year + 1900, .month = day.tm_mon + 1, .day = day.tm_mday};
    return end && !*end && out->year > 1900;
}

static void add_cell(struct book *book, struct spot *spot, const struct table *table, size_t column,
                     const struct cell *cell)
{
    const struct field *field = &table->schema->fields[column];
    struct slice text = spell_cell(field, cell, LINE_ENDS_LF, &book->scratch);
    bool is_amount = field_is_numeric(field) && !columns_have(table->schema->primary_key, column);
    lxw_datetime date;
    double number;

    if (cell->kind == CELL_MISSING)
        spot->column++;
    else if (field->type == FIELD_BOOLEAN)
        book_check(book, worksheet_write_boolean(spot->sheet, spot->row, spot->column++,
                                                 cell->integer != 0, NULL));
    else if (is_amount && cell->kind == CELL_INTEGER && book_holds(cell->integer))
        book_number(book, spot, cell->integer, field_scale(field), false);
    else if (is_amount && cell->kind == CELL_TEXT && as_number(text, &number))
        book_check(book,
                   worksheet_write_number(spot->sheet, spot->row, spot->column++, number, NULL));
    else if (field->type == FIELD_DATE && as_date(text, &date))
        book_check(book, worksheet_write_datetime(spot->sheet, spot->row, spot->column++, &date,
                                                  book->styles[STYLE_DATE]));
    else if (text.len > MAX_WIDTH || slice_find(text, SLICE("\n")) != SLICE_NOWHERE)
        book_text(book, spot, text, STYLE_WRAPPED);
    else
        book_text(book, spot, text, field_is_numeric(field) ? STYLE_TEXT_RIGHT : STYLE_TEXT);
}

/* Numbers are measured in every row: one that does not fit shows as ###. */
static bool set_widths(struct book *book, lxw_worksheet *sheet, const struct table *table,
                       struct error *err)
{
    struct columns shown = table->layout->view.columns;
    AUTO_FREE size_t *widths = calloc(shown.count, sizeof *widths);

    if (!widths)
        return fail_memory(err);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);

        for (size_t i = 0; i < shown.count; i++) {
            const struct cell *cell = &cells[shown.at[i]];
            size_t len = cell->kind == CELL_TEXT
                             ? cell->text.len
                             : (size_t)(log10(fabs((double)cell->integer) + 1) * 4 / 3) + 3;

            widths[i] = len > widths[i] ? len : widths[i];
        }
    }
    for (size_t i = 0; i < shown.count; i++) {
        const struct field *field = table_field(table, i);
        size_t label = strlen(field->title) + 3;
        double width =
            fmax((double)widths[i] + 2, fmax((double)label, MIN_WIDTH + field_scale(field)));

        book_check(book, worksheet_set_column(sheet, (lxw_col_t)i, (lxw_col_t)i,
                                              fmin(width, MAX_WIDTH), NULL));
    }
    return true;
}

static bool write_sheet(struct book *book, size_t index, size_t first, struct error *err)
{
    const struct table *table = &book->rendering->tables.at[index];
    struct columns shown = table->layout->view.columns;
    size_t left = table->row_count - first, count = left < SHEET_ROWS ? left : SHEET_ROWS;
    const char *title = table->layout->view.title;
    bool is_titled = title && slice_is(table->name, table->layout->output->pattern);
    struct spot spot;

    if (!book_add_sheet(book, is_titled ? slice_text(title) : naming_stem(table->name), &spot,
                        err) ||
        !set_widths(book, spot.sheet, table, err))
        return false;
    worksheet_freeze_panes(spot.sheet, 1, 0);
    if (shown.count <= FITTED_COLUMNS)
        worksheet_fit_to_pages(spot.sheet, 1, 0);
    book_check(book, worksheet_set_row(spot.sheet, 0, HEADER_POINTS, NULL));
    book_check(book, worksheet_repeat_rows(spot.sheet, 0, 0));
    book_check(book, worksheet_autofilter(spot.sheet, 0, 0, (lxw_row_t)count,
                                          (lxw_col_t)(shown.count - 1)));
    book_header(book, &spot, json_object_get(overview_table(book->rendering, index), "columns"));
    for (size_t row = first; row < first + count && !book->failure; row++, next_row(&spot)) {
        const struct cell *cells = table_row(table, row);

        for (size_t i = 0; i < shown.count; i++)
            add_cell(book, &spot, table, shown.at[i], &cells[shown.at[i]]);
    }
    return true;
}

bool row_sheets_write(struct book *book, size_t index, struct error *err)
{
    const struct table *table = &book->rendering->tables.at[index];

    if (table->schema->field_count > LXW_COL_MAX)
        return fail(err, "a sheet holds %d columns. Take xlsx out of the policy's formats",
                    LXW_COL_MAX);
    for (size_t first = 0; !first || first < table->row_count; first += SHEET_ROWS)
        if (!write_sheet(book, index, first, err))
            return false;
    return true;
}
