/* Native charts. Every name in one is a reference to a cell, since the library would take a text
 * that starts with = as a formula. */
#include <math.h>

#include "renderer/xlsx/sheets.h"

enum {
    UNSCALED_WIDTH = 480,
    UNSCALED_HEIGHT = 288,
    UPRIGHT_ROWS = 17,
    DOTTED_POINTS = 40,
    COLOR_RULE = 0xD9DEE5,
};

static uint8_t type_of(const struct chart *chart)
{
    if (chart->type == CHART_BAR)
        return chart->is_upright ? LXW_CHART_COLUMN : LXW_CHART_BAR;
    if (chart->type == CHART_STACKED)
        return chart->is_upright ? LXW_CHART_COLUMN_STACKED : LXW_CHART_BAR_STACKED;
    /* Excel scatters only numbers. Anything else gets a line chart's slots, with no line. */
    return chart->type == CHART_SCATTER && column_is_numeric(chart->grid->columns)
               ? LXW_CHART_SCATTER
               : LXW_CHART_LINE;
}

static void add_series(struct book *book, lxw_chart *native, const struct chart *chart,
                       size_t index, struct spot figures)
{
    lxw_chart_series *series = chart_add_series(native, NULL, NULL);
    lxw_row_t first = figures.row + 1, last = figures.row + (lxw_row_t)chart->count;
    lxw_col_t column = (lxw_col_t)chart->series[index];
    lxw_color_t color = chart_color(index);
    const char *sheet = figures.sheet->name;

    if (!series) {
        book_check(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
        return;
    }
    chart_series_set_name_range(series, sheet, figures.row, column);
    chart_series_set_categories(series, sheet, first, 0, last, 0);
    chart_series_set_values(series, sheet, first, column, last, column);
    if (chart->type == CHART_BAR || chart->type == CHART_STACKED) {
        chart_series_set_fill(series, &(lxw_chart_fill){.color = color});
        return;
    }
    chart_series_set_line(
        series, &(lxw_chart_line){color, .none = chart->type == CHART_SCATTER, .width = 2});
    if (chart->type == CHART_LINE && chart->count > DOTTED_POINTS)
        return;
    chart_series_set_marker_type(series, LXW_CHART_MARKER_CIRCLE);
    chart_series_set_marker_size(series, 5);
    chart_series_set_marker_fill(series, &(lxw_chart_fill){.color = color});
    chart_series_set_marker_line(series, &(lxw_chart_line){.color = color});
}

/* Large figures lose their decimals along the scale. */
static unsigned scale_decimals(const struct chart *chart)
{
    const struct column *column = &chart->grid->columns[chart->series[0]];

    for (size_t line = 0; line < chart->count; line++)
        for (size_t series = 0; series < chart->series_count; series++)
            if (fabs(chart_value(chart, line, series)) >= 100)
                return 0;
    return column->decimals;
}

static void set_axes(lxw_chart *native, const struct chart *chart, struct spot figures)
{
    /* In a flat chart the library calls the axis of the values x. */
    lxw_chart_axis *along = chart->is_upright ? native->x_axis : native->y_axis;
    lxw_chart_axis *scale = chart->is_upright ? native->y_axis : native->x_axis;

    if (!chart->is_upright)
        chart_axis_set_reverse(along);
    if (chart->type == CHART_SCATTER)
        chart_axis_set_name_range(along, figures.sheet->name, figures.row, 0);
    chart_axis_set_name_font(along, &(lxw_chart_font){.bold = LXW_EXPLICIT_FALSE});
    chart_axis_set_label_position(along, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    chart_axis_set_label_position(scale, LXW_CHART_AXIS_LABEL_POSITION_LOW);
    chart_axis_set_num_format(
        scale, book_pattern(&chart->grid->columns[chart->series[0]], scale_decimals(chart)).text);
    chart_axis_major_gridlines_set_line(scale, &(lxw_chart_line){.color = COLOR_RULE});
}

void chart_insert(struct book *book, struct spot *spot, const struct chart *chart,
                  struct spot figures)
{
    lxw_chart *native = workbook_add_chart(book->workbook, type_of(chart));
    size_t bars = chart->count * (chart->type == CHART_BAR ? chart->series_count : 1);
    lxw_row_t height = chart->is_upright ? UPRIGHT_ROWS : (lxw_row_t)(bars + chart->count / 4 + 6);
    lxw_chart_options size = {.x_scale = (double)DRAWING_PIXELS / UNSCALED_WIDTH,
                              .y_scale = (double)(height * ROW_PIXELS) / UNSCALED_HEIGHT};

    if (!native) {
        book_check(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
        return;
    }
    for (size_t i = 0; i < chart->series_count; i++)
        add_series(book, native, chart, i, figures);
    chart_set_series_gap(native, 60);
    chart_title_off(native);
    chart_legend_set_position(native, chart->series_count > 1 ? LXW_CHART_LEGEND_TOP
                                                              : LXW_CHART_LEGEND_NONE);
    chart_chartarea_set_line(native, &(lxw_chart_line){.none = true});
    set_axes(native, chart, figures);
    book_check(book, worksheet_insert_chart_opt(spot->sheet, spot->row, 0, native, &size));
    spot->row += height;
}
