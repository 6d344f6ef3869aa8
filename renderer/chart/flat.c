/* Bars that lie flat. Each has its figure past its end, where no bar reaches. */
#include <math.h>

#include "renderer/chart/layout.h"

enum {
    MAX_HEIGHT = 600,
    SOLE_BAR = 11, /* the room of a bar that is alone in its group */
    GROUPED_BAR = 10,
    GROUP_GAP = 4,
    GAP = 5,
    NARROW = 360, /* below this, a label stands above its bars */
};

struct flat {
    struct layout *layout;
    size_t bars;               /* in each group */
    double thickness, pitch;   /* of a bar, and from one group to the next */
    double room, left, length; /* for the labels; and of the bars' scale */
    bool is_narrow, has_two_lines;
};

static size_t bars_in_group(const struct chart *chart)
{
    return chart->type == CHART_STACKED ? 1 : chart->series_count;
}

static size_t least_pitch(const struct chart *chart)
{
    return (bars_in_group(chart) > 1 ? bars_in_group(chart) * GROUPED_BAR : SOLE_BAR) + GROUP_GAP;
}

size_t chart_most_flat(const struct chart *chart)
{
    return MAX_HEIGHT / least_pitch(chart);
}

static struct flat measure(struct layout *layout)
{
    const struct chart *chart = layout->chart;
    struct flat flat = {layout, bars_in_group(chart), .is_narrow = layout->width < NARROW};
    double widest_name = 0, widest_figure = 0, share = MAX_HEIGHT / (double)chart->count;

    for (size_t line = 0; line < chart->count; line++) {
        widest_name = fmax(widest_name, label_width(layout_name(layout, line).text));
        for (size_t bar = 0; bar < flat.bars; bar++)
            widest_figure = fmax(widest_figure, label_width(layout_figure(chart, line, bar).text));
    }
    flat.room = flat.is_narrow ? layout->width : fmin(widest_name, layout->width * 0.36);
    flat.has_two_lines =
        widest_name > flat.room && share >= 2 * CHART_LINE_HEIGHT + 1 && !flat.is_narrow;
    flat.thickness = flat.bars > 1 ? GROUPED_BAR : SOLE_BAR;
    flat.pitch = fmin(share, (double)least_pitch(chart) + 3);
    if (flat.has_two_lines)
        flat.pitch = fmax(flat.pitch, 2 * CHART_LINE_HEIGHT + 1);
    flat.left = flat.is_narrow ? 1 : flat.room + 2 * GAP;
    flat.length = fmax(layout->width - flat.left - widest_figure - GAP, 1);
    return flat;
}

static double x_of(const struct flat *flat, double value)
{
    double span = flat->layout->high - flat->layout->low;

    return flat->left + (span > 0 ? (value - flat->layout->low) / span * flat->length : 0);
}

static void draw_name(const struct flat *flat, size_t line)
{
    struct layout *layout = flat->layout;
    struct label name = layout_name(layout, line);
    double middle = layout->y + flat->pitch / 2;
    const char *rest = name.text;

    if (flat->is_narrow) {
        layout_text(layout, CHART_INK, label_fit(rest, flat->room).text, 0, layout->y + 7, 0);
        layout->y += CHART_LINE_HEIGHT;
        return;
    }
    if (flat->has_two_lines && label_width(rest) > flat->room) {
        layout_text(layout, CHART_INK, label_wrap(name.text, flat->room, &rest).text, 0, middle - 5,
                    0);
        middle += 5;
    }
    layout_text(layout, CHART_INK, label_fit(rest, flat->room).text, 0, middle, 0);
}

static void draw_group(const struct flat *flat, size_t line)
{
    const struct layout *layout = flat->layout;
    const struct chart *chart = layout->chart;
    double top = layout->y + (flat->pitch - flat->thickness * (double)flat->bars) / 2, end = 0;

    for (size_t series = 0; series < chart->series_count; series++) {
        struct extent bar = layout_bar(chart, line, series);
        double from = x_of(flat, fmin(bar.from, bar.to)), to = x_of(flat, fmax(bar.from, bar.to));

        if (bar.from != bar.to)
            layout->canvas->box(layout->canvas->self, layout_bar_color(chart, line, series),
                                (struct point){from, top + 0.5},
                                (struct point){fmax(to - from, 0.5), flat->thickness - 1});
        end = fmax(end, bar.to);
        if (chart->type == CHART_STACKED && series + 1 < chart->series_count)
            continue;
        layout_text(layout, CHART_INK, layout_figure(chart, line, series).text,
                    x_of(flat, end) + GAP, top + flat->thickness / 2, 0);
        top += flat->thickness;
        end = 0;
    }
    layout_rule(layout, CHART_SOFT, (struct point){x_of(flat, 0), layout->y},
                (struct point){x_of(flat, 0), layout->y + flat->pitch});
}

void layout_flat(struct layout *layout)
{
    struct flat flat = measure(layout);

    for (size_t line = 0; line < layout->chart->count; line++) {
        draw_name(&flat, line);
        draw_group(&flat, line);
        layout->y += flat.pitch;
    }
}
