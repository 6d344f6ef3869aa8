/* chart.h: a chart's figures, and its one layout, which SVG and the PDF both draw. */
#pragma once

#include "renderer/grid.h"

struct chart {
    enum chart_type type;
    const struct grid *grid;          /* its first column goes along the chart */
    size_t count;                     /* of the grid's first lines, which are drawn */
    size_t series[REPORT_MAX_SERIES]; /* columns of the grid */
    size_t series_count;
    const char *measure;     /* what the figures are, ready to show */
    bool is_upright;         /* otherwise its bars lie flat, beside their labels */
    const double *positions; /* of each line on a scale, NAN if it has none; or NULL for slots */
    const char *note;        /* of what it leaves out or adds up; empty if nothing */
};

MUST_USE bool chart_make(const struct table *table, const struct report_chart *wanted,
                         struct texts *texts, struct chart *out, struct error *err);

/* For a chart whose type, grid, count, series and measure the caller has set. */
MUST_USE bool chart_finish(struct chart *chart, struct texts *texts, struct error *err);

/* NAN where there is none. */
double chart_value(const struct chart *chart, size_t line, size_t series);

/* As 0xRRGGBB. They differ in lightness too, for grey printers and the colour-blind. */
uint32_t chart_color(size_t series);

/* In the units of the layout. */
#define CHART_TEXT_SIZE 8.5

struct point {
    double x, y;
};

struct canvas {
    void (*box)(void *self, uint32_t color, struct point corner, struct point size);
    void (*line)(void *self, uint32_t color, double width, const struct point *points,
                 size_t count);
    void (*dot)(void *self, uint32_t color, struct point centre, double radius);
    /* `at` is halfway up the text, and at its left, middle or right for `align` 0, 0.5 or 1. */
    void (*text)(void *self, uint32_t color, const char *text, struct point at, double align);
    void *self;
};

/* Draws from (0, 0), and returns the height, which fits on a page. With no canvas, only measures.
 * Text is measured by estimate, so that no font decides where anything goes. */
double chart_draw(const struct chart *chart, double width, const struct canvas *canvas);

/* How many flat bars, or groups of them, fit on a page. */
size_t chart_most_flat(const struct chart *chart);
