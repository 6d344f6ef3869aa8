/* Bars that stand, lines and scattered points: all on a scale that rises at the left. */
#include <math.h>

#include "renderer/chart/layout.h"

enum {
    GAP = 5,
    WIDEST_BAR = 44,
    WIDEST_NAME = 90,
    DOTTED_POINTS = 40, /* a line with more shows no dot for each */
    STRETCH_POINTS = 256,
};

struct plot {
    const struct layout *layout;
    struct scale rise;
    struct scale run; /* only with `has_run` */
    bool has_run;
    double left, top, width, height;
    double first, last; /* of the positions */
    double inset;       /* between the sides and the outermost points */
    double widest_name;
};

static double y_of(const struct plot *plot, double value)
{
    return plot->top + plot->height * (1 - scale_part(&plot->rise, value));
}

static double x_at(const struct plot *plot, double part)
{
    return plot->left + plot->inset + (plot->width - 2 * plot->inset) * part;
}

/* NAN for a line that has no place. */
static double x_of(const struct plot *plot, size_t line)
{
    const struct chart *chart = plot->layout->chart;
    double position = chart->positions ? chart->positions[line] : (double)line;

    if (plot->has_run)
        return x_at(plot, scale_part(&plot->run, position));
    return x_at(plot, plot->last > plot->first || isnan(position)
                          ? (position - plot->first) / (plot->last - plot->first)
                          : 0.5);
}

static void measure_along(struct plot *plot)
{
    const struct chart *chart = plot->layout->chart;
    const struct column *along = chart->grid->columns;

    plot->first = INFINITY;
    plot->last = -INFINITY;
    for (size_t line = 0; line < chart->count; line++) {
        double position = chart->positions ? chart->positions[line] : (double)line;

        plot->first = fmin(plot->first, position);
        plot->last = fmax(plot->last, position);
        plot->widest_name =
            fmax(plot->widest_name, label_width(layout_name(plot->layout, line).text));
    }
    plot->has_run = chart->positions && along->is_quantity;
    if (plot->has_run) {
        plot->run = scale_over(along, plot->first, plot->last,
                               fmin(8, plot->width / (plot->widest_name + 8 * GAP)));
        plot->widest_name = scale_widest_label(&plot->run, along);
    } else if (!column_is_numeric(along)) {
        plot->widest_name = fmin(plot->widest_name, WIDEST_NAME);
    }
    plot->inset = fmin(plot->widest_name, plot->width) / 2;
    if (!chart->positions)
        plot->inset = fmax(plot->inset, plot->width / (double)chart->count / 2);
}

static void draw_scale(const struct plot *plot)
{
    const struct layout *layout = plot->layout;

    for (int64_t step = plot->rise.first; step <= plot->rise.last; step++) {
        double y = y_of(plot, scale_tick(&plot->rise, step));

        layout_rule(layout, step ? CHART_RULE : CHART_SOFT, (struct point){plot->left, y},
                    (struct point){plot->left + plot->width, y});
        layout_text(layout, CHART_SOFT,
                    scale_label(&plot->rise, layout_measured(layout), step).text, plot->left - GAP,
                    y, 1);
    }
}

static void draw_name(const struct plot *plot, const char *name, double x)
{
    double bottom = plot->top + plot->height;

    layout_rule(plot->layout, CHART_SOFT, (struct point){x, bottom}, (struct point){x, bottom + 3});
    layout_text(plot->layout, CHART_SOFT, label_fit(name, plot->widest_name).text, x, bottom + 10,
                0.5);
}

/* As many as have room. Rows of a scatter come in any order, so each is the nearest that clears
 * the one before. */
static void draw_names(const struct plot *plot)
{
    const struct chart *chart = plot->layout->chart;

    for (int64_t step = plot->run.first; plot->has_run && step <= plot->run.last; step++)
        draw_name(plot, scale_label(&plot->run, chart->grid->columns, step).text,
                  x_at(plot, scale_part(&plot->run, scale_tick(&plot->run, step))));
    for (double clear = 0; !plot->has_run;) {
        size_t next = SIZE_MAX;

        for (size_t line = 0; line < chart->count; line++)
            if (x_of(plot, line) >= clear &&
                (next == SIZE_MAX || x_of(plot, line) < x_of(plot, next)))
                next = line;
        if (next == SIZE_MAX)
            break;
        draw_name(plot, layout_name(plot->layout, next).text, x_of(plot, next));
        clear = x_of(plot, next) + fmax(plot->widest_name + 2, plot->widest_name * 1.5 - 15);
    }
}

static double slot_of(const struct plot *plot)
{
    size_t count = plot->layout->chart->count;

    return count > 1 ? (plot->width - 2 * plot->inset) / (double)(count - 1) : plot->width;
}

/* Only where each fits above its own bar or stack, and so covers no other. */
static void draw_figures(const struct plot *plot)
{
    const struct chart *chart = plot->layout->chart;

    if (chart->type != CHART_STACKED && chart->series_count > 1)
        return;
    for (size_t line = 0; line < chart->count; line++)
        if (label_width(layout_figure(chart, line, 0).text) > slot_of(plot) - 2)
            return;
    for (size_t line = 0; line < chart->count; line++) {
        double end = 0;

        for (size_t series = 0; series < chart->series_count; series++)
            end = fmax(end, layout_bar(chart, line, series).to);
        layout_text(plot->layout, CHART_INK, layout_figure(chart, line, 0).text, x_of(plot, line),
                    y_of(plot, end) - 7, 0.5);
    }
}

static void draw_bars(const struct plot *plot)
{
    const struct chart *chart = plot->layout->chart;
    const struct canvas *canvas = plot->layout->canvas;
    bool is_stacked = chart->type == CHART_STACKED;
    double bars = is_stacked ? 1 : (double)chart->series_count;
    double width = fmin(slot_of(plot) * 0.72 / bars, WIDEST_BAR);

    for (size_t line = 0; line < chart->count; line++)
        for (size_t series = 0; series < chart->series_count; series++) {
            struct extent bar = layout_bar(chart, line, series);
            double x = x_of(plot, line) + width * ((is_stacked ? 0 : (double)series) - bars / 2);
            double top = y_of(plot, fmax(bar.from, bar.to));

            if (bar.from != bar.to)
                canvas->box(
                    canvas->self, layout_bar_color(chart, line, series), (struct point){x, top},
                    (struct point){width, fmax(y_of(plot, fmin(bar.from, bar.to)) - top, 0.5)});
        }
    draw_figures(plot);
}

static struct point point_of(const struct plot *plot, size_t line, size_t series)
{
    if (line >= plot->layout->chart->count)
        return (struct point){NAN, NAN};
    return (struct point){x_of(plot, line),
                          y_of(plot, chart_value(plot->layout->chart, line, series))};
}

static bool is_point(struct point point)
{
    return !isnan(point.x) && !isnan(point.y);
}

/* A missing value breaks a line, and a point with no neighbour is a dot. */
static void draw_points(const struct plot *plot, size_t series)
{
    const struct chart *chart = plot->layout->chart;
    const struct canvas *canvas = plot->layout->canvas;
    struct point stretch[STRETCH_POINTS];
    size_t count = 0;

    for (size_t line = 0; line < chart->count; line++) {
        struct point point = point_of(plot, line, series);
        bool goes_on = chart->type == CHART_LINE && is_point(point_of(plot, line + 1, series));

        if (!is_point(point))
            continue;
        if (chart->count <= DOTTED_POINTS || (!count && !goes_on))
            canvas->dot(canvas->self, chart_color(series), point, chart->count > 300 ? 1.4 : 2.4);
        stretch[count++] = point;
        if (goes_on && count < COUNT(stretch))
            continue;
        if (count > 1)
            canvas->line(canvas->self, chart_color(series), chart->count > 100 ? 1 : 1.6, stretch,
                         count);
        stretch[0] = point;
        count = goes_on;
    }
}

void layout_upright(struct layout *layout)
{
    const struct chart *chart = layout->chart;
    struct plot plot = {layout, scale_over(layout_measured(layout), layout->low, layout->high, 6),
                        .top = layout->y + 13, .height = fmin(layout->width * 0.55, 170)};

    plot.left =
        fmin(scale_widest_label(&plot.rise, layout_measured(layout)) + GAP, layout->width - 20);
    plot.width = layout->width - plot.left - 1;
    measure_along(&plot);
    draw_scale(&plot);
    draw_names(&plot);
    if (chart->type == CHART_BAR || chart->type == CHART_STACKED)
        draw_bars(&plot);
    else
        for (size_t series = 0; series < chart->series_count; series++)
            draw_points(&plot, series);
    layout->y = plot.top + plot.height + 18;
    if (chart->grid->columns->is_dated)
        return;
    layout_text(layout, CHART_SOFT, label_fit(chart->grid->columns->label, plot.width).text,
                x_at(&plot, 0.5), layout->y + 5, 0.5);
    layout->y += CHART_LINE_HEIGHT;
}
