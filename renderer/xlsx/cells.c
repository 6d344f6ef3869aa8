/* A grid's values as the cells that keep them: numbers, dates, booleans and text. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "renderer/xlsx/book.h"

enum { EXACT_DIGITS = 15, UNWRAPPED_BYTES = 60 };

/* Excel keeps 15 digits. A longer number is written as text, which keeps them all. */
static bool is_held(const struct column *column, const struct value *value, bool may_round)
{
    sum_t digits = value->minor < 0 ? -value->minor : value->minor;

    if (value->cell.kind == CELL_TEXT && !may_round) {
        struct slice text = value->cell.text;
        size_t count = 0;

        for (size_t i = 0; i < text.len && (text.ptr[i] | 0x20) != 'e'; i++)
            count += text.ptr[i] >= (count ? '0' : '1') && text.ptr[i] <= '9';
        return count <= EXACT_DIGITS;
    }
    for (unsigned place = column->scale; place > column->decimals; place--)
        digits /= 10;
    return digits < INT64_C(1000000000000000);
}

static double double_of(const struct column *column, const struct value *value)
{
    char text[64];

    return value->cell.kind == CELL_TEXT && slice_to_text(value->cell.text, text, sizeof text)
               ? strtod(text, NULL)
               : value_double(column, value);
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

static bool add_number(struct book *book, struct spot *spot, const struct grid *grid, size_t index,
                       struct line line)
{
    const struct column *column = &grid->columns[index];
    const struct value *value = &line.values[index];
    bool is_id = grid->table && column->is_key && !column->is_quantity;

    if (value->kind != VALUE_NUMBER || is_id || value_is_labelled(column, value) ||
        !is_held(column, value, column->is_rounded || !grid->table))
        return false;
    book_check(book, worksheet_write_number(spot->sheet, spot->row, spot->column++,
                                            double_of(column, value),
                                            book_number_format(book, column, line.role)));
    return true;
}

static void add_cell(struct book *book, struct spot *spot, const struct grid *grid, size_t index,
                     struct line line)
{
    static const enum style sum_styles[] = {
        [LINE_SUBTOTAL] = STYLE_SUBTOTAL, [LINE_TOTAL] = STYLE_TOTAL};
    const struct column *column = &grid->columns[index];
    const struct value *value = &line.values[index];
    lxw_datetime date;

    if (add_number(book, spot, grid, index, line))
        return;
    bool is_bare = !value_is_labelled(column, value);
    struct slice text = is_bare && grid->table && value->kind == VALUE_NUMBER
                            ? spell_cell(column->field, &value->cell, LINE_ENDS_LF, &book->scratch)
                            : value_spell(column, value, &book->scratch);

    is_bare &= value->kind == VALUE_CELL;
    if (line.role != LINE_ROW)
        book_text(book, spot, text, sum_styles[line.role]);
    else if (value->kind == VALUE_EMPTY)
        spot->column++;
    else if (is_bare && column->field->type == FIELD_BOOLEAN)
        book_check(book, worksheet_write_boolean(spot->sheet, spot->row, spot->column++,
                                                 value->cell.integer != 0, NULL));
    else if (is_bare && column->field->type == FIELD_DATE && as_date(text, &date))
        book_check(book, worksheet_write_datetime(spot->sheet, spot->row, spot->column++, &date,
                                                  book->styles[STYLE_DATE]));
    else if (column_is_numeric(column))
        book_text(book, spot, text, STYLE_TEXT_RIGHT);
    else if (!grid->table || text.len > UNWRAPPED_BYTES ||
             slice_find(text, SLICE("\n")) != SLICE_NOWHERE)
        book_text(book, spot, text, STYLE_WRAPPED);
    else
        book_text(book, spot, text, STYLE_TEXT);
}

void book_lines(struct book *book, struct spot *spot, const struct grid *grid, size_t first,
                size_t count)
{
    for (size_t i = 0; i < grid->width; i++)
        book_text(book, spot, slice_text(grid->columns[i].label),
                  column_is_numeric(&grid->columns[i]) ? STYLE_HEADER_RIGHT : STYLE_HEADER);
    next_row(spot);
    for (size_t at = first; at < first + count && !book->failure; at++, next_row(spot)) {
        struct line line = grid_line(grid, at);

        for (size_t i = 0; i < grid->width; i++)
            add_cell(book, spot, grid, i, line);
    }
}
