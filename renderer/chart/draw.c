/* Drawing a whole chart: its range, its legend, and one of the two layouts. */
#include <math.h>

#include "renderer/chart/layout.h"

enum { SWATCH = 8, LEGEND_GAP = 14, LEGEND_PITCH = 13 };

/* False if there is no value at all. */
static bool find_range(struct layout *layout)
{
    const struct chart *chart = layout->chart;

    layout->low = INFINITY;
    layout->high = -INFINITY;
    for (size_t line = 0; line < chart->count; line++)
        for (size_t series = 0; series < chart->series_count; series++) {
            if (isnan(chart_value(chart, line, series)) ||
                (chart->positions && isnan(chart->positions[line])))
                continue;
            layout->low = fmin(layout->low, layout_bar(chart, line, series).to);
            layout->high = fmax(layout->high, layout_bar(chart, line, series).to);
        }
    if (layout->low > layout->high)
        return false;
    /* Points that all lie far from zero would flatten against it. */
    bool are_points = chart->type == CHART_LINE || chart->type == CHART_SCATTER;
    bool are_far = layout->low > 0.8 * layout->high || layout->high < 0.8 * layout->low;

    if (!are_points || !are_far || layout->low == layout->high) {
        layout->low = fmin(layout->low, 0);
        layout->high = fmax(layout->high, 0);
    }
    return true;
}

static void draw_legend(struct layout *layout)
{
    const struct chart *chart = layout->chart;
    double x = 0;

    for (size_t i = 0; i < chart->series_count; i++) {
        struct label name = label_fit(chart->grid->columns[chart->series[i]].label,
                                      fmin(layout->width - 2 * SWATCH, 230));
        double width = 1.5 * SWATCH + label_width(name.text);

        if (x > 0 && x + width > layout->width) {
            x = 0;
            layout->y += LEGEND_PITCH;
        }
        layout->canvas->box(layout->canvas->self, chart_color(i), (struct point){x, layout->y + 2},
                            (struct point){SWATCH, SWATCH});
        layout_text(layout, CHART_INK, name.text, x + 1.5 * SWATCH, layout->y + 2 + SWATCH / 2.0,
                    0);
        x += width + LEGEND_GAP;
    }
    layout->y += LEGEND_PITCH + 5;
}

static void no_box(void *self, uint32_t color, struct point corner, struct point size)
{
    (void)self, (void)color, (void)corner, (void)size;
}

static void no_line(void *self, uint32_t color, double width, const struct point *points,
                    size_t count)
{
    (void)self, (void)color, (void)width, (void)points, (void)count;
}

static void no_dot(void *self, uint32_t color, struct point centre, double radius)
{
    (void)self, (void)color, (void)centre, (void)radius;
}

static void no_text(void *self, uint32_t color, const char *text, struct point at, double align)
{
    (void)self, (void)color, (void)text, (void)at, (void)align;
}

double chart_draw(const struct chart *chart, double width, const struct canvas *canvas)
{
    static const struct canvas blank = {no_box, no_line, no_dot, no_text, NULL};
    struct layout layout = {chart, canvas ? canvas : &blank, width, .y = 0};

    if (!find_range(&layout)) {
        layout_text(&layout, CHART_SOFT, "There is nothing to draw.", 0, CHART_LINE_HEIGHT, 0);
        return 2 * CHART_LINE_HEIGHT;
    }
    if (chart->series_count > 1 || strcmp(layout_measured(&layout)->label, chart->measure) != 0)
        draw_legend(&layout);
    if (chart->is_upright)
        layout_upright(&layout);
    else
        layout_flat(&layout);
    return ceil(layout.y);
}
