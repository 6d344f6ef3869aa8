#include "renderer/chart/layout.h"

#include <math.h>

enum { COLOR_NEGATIVE = 0xC2701C };

uint32_t chart_color(size_t series)
{
    static const uint32_t colors[REPORT_MAX_SERIES] = {0x2F5D94, 0xE69F3C, 0x3E9C8C, 0xA8402F,
                                                       0x8FB8E0, 0x6B4C8F, 0xB5C45A, 0x8A94A3};

    return colors[series % REPORT_MAX_SERIES];
}

double chart_value(const struct chart *chart, size_t line, size_t series)
{
    const struct value *value = &chart->grid->lines[line].values[chart->series[series]];

    return value->kind == VALUE_NUMBER
               ? value_double(&chart->grid->columns[chart->series[series]], value)
               : NAN;
}

struct extent layout_bar(const struct chart *chart, size_t line, size_t series)
{
    double value = chart_value(chart, line, series), base = 0;

    for (size_t i = 0; chart->type == CHART_STACKED && i < series; i++)
        if (chart_value(chart, line, i) * value > 0)
            base += chart_value(chart, line, i);
    return isnan(value) ? (struct extent){0, 0} : (struct extent){base, base + value};
}

struct label layout_figure(const struct chart *chart, size_t line, size_t series)
{
    const struct value *values = chart->grid->lines[line].values;
    const struct column *columns = chart->grid->columns, *column = &columns[chart->series[series]];
    struct value sum = {0};

    if (chart->type != CHART_STACKED)
        return label_of(column, &values[chart->series[series]]);
    for (size_t i = 0; i < chart->series_count; i++) {
        if (columns[chart->series[i]].scale != column->scale)
            return (struct label){""};
        value_add(&sum, &values[chart->series[i]]);
    }
    return label_of(column, &sum);
}

uint32_t layout_bar_color(const struct chart *chart, size_t line, size_t series)
{
    return chart->series_count == 1 && chart_value(chart, line, 0) < 0 ? COLOR_NEGATIVE
                                                                       : chart_color(series);
}

void layout_text(const struct layout *layout, uint32_t color, const char *text, double x, double y,
                 double align)
{
    if (text[0])
        layout->canvas->text(layout->canvas->self, color, text, (struct point){x, y}, align);
}

void layout_rule(const struct layout *layout, uint32_t color, struct point from, struct point to)
{
    layout->canvas->line(layout->canvas->self, color, 0.6, (struct point[]){from, to}, 2);
}
