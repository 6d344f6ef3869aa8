/* layout.h: what the two layouts of a chart share. Private to this folder. */
#pragma once

#include "renderer/chart/lettering.h"

enum { CHART_INK = 0x1B2430, CHART_SOFT = 0x566273, CHART_RULE = 0xE1E5EB, CHART_LINE_HEIGHT = 11 };

struct layout {
    const struct chart *chart;
    const struct canvas *canvas;
    double width;
    double y; /* the top of what comes next */
    /* Of the values or their stacks, and of zero if there are bars. */
    double low, high;
};

/* From one value to another on the scale. */
struct extent {
    double from, to;
};

/* A stack's negative parts grow the other way from zero. Empty where there is no value. */
struct extent layout_bar(const struct chart *chart, size_t line, size_t series);
/* The figure of a bar, or of the whole stack. */
struct label layout_figure(const struct chart *chart, size_t line, size_t series);
uint32_t layout_bar_color(const struct chart *chart, size_t line, size_t series);

void layout_text(const struct layout *layout, uint32_t color, const char *text, double x, double y,
                 double align);
void layout_rule(const struct layout *layout, uint32_t color, struct point from, struct point to);

static inline const struct column *layout_measured(const struct layout *layout)
{
    return &layout->chart->grid->columns[layout->chart->series[0]];
}

static inline struct label layout_name(const struct layout *layout, size_t line)
{
    return label_of(layout->chart->grid->columns, layout->chart->grid->lines[line].values);
}

/* Each draws from `layout->y`, and moves it to its own end. */
void layout_flat(struct layout *layout);
void layout_upright(struct layout *layout);
