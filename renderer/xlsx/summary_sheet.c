#include "renderer/xlsx/sheets.h"

#define SHEET_NAME "Summary"

enum {
    LABEL_WIDTH = 28,
    NUMBER_WIDTH = 19,
    NOTE_COLUMNS = 4,
    ROW_POINTS = 15,
    ROW_PIXELS = 20,
    CHART_PIXELS = 288 /* its height, unscaled */,
};

static void add_line(struct book *book, struct spot *spot, const char *text, enum style style)
{
    if (style == STYLE_TITLE || style == STYLE_HEADING)
        book_check(book,
                   worksheet_set_row(spot->sheet, spot->row, style == STYLE_TITLE ? 28 : 21, NULL));
    book_text(book, spot, slice_text(text), style);
    next_row(spot);
}

static void add_summary(struct book *book, struct spot *spot, size_t index)
{
    const json_t *texts = json_object_get(overview_table(book->rendering, index), "summary");
    const struct table *table = &book->rendering->tables.at[index];
    const struct summary *summary = &book->rendering->summaries[index];

    book_header(book, spot, json_object_get(texts, "columns"));
    for (size_t i = 0; i < summary->count; i++, next_row(spot)) {
        bool is_total = i + 1 == summary->count;
        const json_t *line = is_total ? json_object_get(texts, "total")
                                      : json_array_get(json_object_get(texts, "rows"), i);

        book_text(book, spot, slice_text(json_string_value(json_array_get(line, 0))),
                  is_total ? STYLE_TOTAL : STYLE_TEXT);
        book_number(book, spot, summary->lines[i].rows, 0, is_total);
        for (size_t j = 0; j < table->total_count; j++)
            book_number(book, spot, summary->lines[i].sums[j],
                        field_scale(&table->schema->fields[table->totals[j].column]), is_total);
    }
}

/* It draws the cells of the summary that ends just above `spot`. */
static void add_chart(struct book *book, struct spot *spot, size_t index)
{
    lxw_row_t bars = (lxw_row_t)book->rendering->summaries[index].count - 1;
    lxw_row_t last = spot->row - 2, first = last + 1 - bars, height = 2 * bars + 3;
    lxw_col_t values = (lxw_col_t)(book->rendering->tables.at[index].charted == NO_COLUMN
                                       ? 1
                                       : 2 + book->rendering->tables.at[index].charted);
    lxw_chart *chart = workbook_add_chart(book->workbook, LXW_CHART_BAR);
    lxw_chart_series *series = chart ? chart_add_series(chart, NULL, NULL) : NULL;

    if (!series) {
        book_check(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
        return;
    }
    chart_series_set_categories(series, SHEET_NAME, first, 0, last, 0);
    chart_series_set_values(series, SHEET_NAME, first, values, last, values);
    chart_series_set_fill(series, &(lxw_chart_fill){.color = 0x2F5D94});
    chart_set_series_gap(chart, 60);
    chart_title_off(chart);
    chart_legend_set_position(chart, LXW_CHART_LEGEND_NONE);
    chart_axis_set_reverse(chart->y_axis);
    chart_axis_set_label_position(chart->y_axis, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    chart_axis_set_num_format(chart->x_axis, "[>=100]#,##0;[<=-100]-#,##0;General");
    chart_axis_major_gridlines_set_line(chart->x_axis, &(lxw_chart_line){.color = 0xD9DEE5});
    next_row(spot);
    /* In a cell, since the library would take a chart's title that starts with = as a formula. */
    add_line(
        book, spot,
        json_get_text(json_object_get(overview_table(book->rendering, index), "chart"), "title"),
        STYLE_LABEL);
    lxw_chart_options size = {.x_scale = 1.5,
                              .y_scale = (double)(height * ROW_PIXELS) / CHART_PIXELS};

    book_check(book, worksheet_insert_chart_opt(spot->sheet, spot->row, 0, chart, &size));
    spot->row += height;
}

static void add_statement(struct book *book, struct spot *spot)
{
    const json_t *paragraph;
    size_t i;

    add_line(book, spot, "How far this was checked", STYLE_HEADING);
    json_array_foreach (json_object_get(book->rendering->overview, "statement"), i, paragraph) {
        const char *text = json_get_text(paragraph, "text");
        size_t lines = strlen(text) / (NOTE_COLUMNS * NUMBER_WIDTH) + 1;

        book_check(book, worksheet_set_row(spot->sheet, spot->row,
                                           (double)(lines < 27 ? lines : 27) * ROW_POINTS, NULL));
        book_text(book, spot, slice_text(json_get_text(paragraph, "label")), STYLE_LABEL);
        book_check(book, worksheet_merge_range(spot->sheet, spot->row, 1, spot->row, NOTE_COLUMNS,
                                               "", book->styles[STYLE_WRAPPED]));
        add_line(book, spot, text, STYLE_WRAPPED);
    }
}

bool summary_sheet_write(struct book *book, struct error *err)
{
    const struct rendering *rendering = book->rendering;
    struct spot spot;

    if (!book_add_sheet(book, SLICE(SHEET_NAME), &spot, err))
        return false;
    worksheet_gridlines(spot.sheet, LXW_HIDE_ALL_GRIDLINES);
    worksheet_fit_to_pages(spot.sheet, 1, 0);
    book_check(book, worksheet_set_column(spot.sheet, 0, 0, LABEL_WIDTH, NULL));
    book_check(book, worksheet_set_column(spot.sheet, 1, 25, NUMBER_WIDTH, NULL));
    add_line(book, &spot, json_get_text(rendering->overview, "title"), STYLE_TITLE);
    add_line(book, &spot, rendering->marking, STYLE_MARKING);
    for (size_t i = 0; i < rendering->tables.count; i++) {
        const json_t *table = overview_table(rendering, i);

        next_row(&spot);
        add_line(book, &spot, json_get_text(table, "title"), STYLE_HEADING);
        add_summary(book, &spot, i);
        if (json_is_object(json_object_get(table, "chart")))
            add_chart(book, &spot, i);
    }
    next_row(&spot);
    add_statement(book, &spot);
    return true;
}
