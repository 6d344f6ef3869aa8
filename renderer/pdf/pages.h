/* pages.h: a PDF written from top to bottom, with the classification on every page. */
#pragma once

#include "renderer/format.h"
#include "renderer/pdf/type.h"

enum { PAGE_MARGIN = 42, PAGE_SHORT_SIDE = 595, PAGE_LONG_SIDE = 842 }; /* A4, in points */

struct pages {
    const struct rendering *rendering;
    struct fonts *fonts;
    cairo_t *cairo;
    unsigned number;
    bool landscape;
    double y; /* the top of what comes next */
};

/* Starts the first page. cairo keeps its first failure, and pages_close tells. */
struct pages pages_open(const struct rendering *rendering, bool landscape);
MUST_USE bool pages_close(struct pages *pages, struct error *err);

void pages_turn(struct pages *pages, bool landscape);
bool pages_have_room(const struct pages *pages, double height);
/* Turns the page unless `height` fits on this one. */
void pages_make_room(struct pages *pages, double height);

/* Between the margins. */
static inline double page_width(bool landscape)
{
    return (landscape ? PAGE_LONG_SIDE : PAGE_SHORT_SIDE) - 2 * PAGE_MARGIN;
}

/* Of a whole page, between its margins. */
double pages_full_height(const struct pages *pages);

void pages_color(const struct pages *pages, enum color color);
void pages_fill(const struct pages *pages, enum color color, double x, double y, double width,
                double height);

/* One line in the current colour, cut with an ellipsis if it is wider than `width`. `align` is 0
 * for the left, 0.5 for the middle and 1 for the right. */
void pages_label(const struct pages *pages, const char *text, enum face face, double x, double y,
                 double width, double align);

/* A gap, except at the top of a page. */
void pages_skip(struct pages *pages, double height);

/* Where and how lines of text stand. */
struct setting {
    enum color color;
    double indent;
    enum color tint, bar; /* behind them and at their left, or COLOR_NONE */
};

#define PLAIN(ink) ((struct setting){(ink), 0, COLOR_NONE, COLOR_NONE})

/* A bar runs beside all that is the job's own. */
#define JOBS_OWN ((struct setting){COLOR_INK, JOBS_INDENT, COLOR_NONE, COLOR_WARNING})
enum { JOBS_INDENT = 12 };

/* Over as many pages as they take. */
void pages_lines(struct pages *pages, const struct lines *lines, struct setting setting);
/* The same for `text`, wrapped at the right margin. */
void pages_paragraph(struct pages *pages, const char *text, enum face face, struct setting setting);
/* A strip of the setting's tint and bar, with nothing on it. */
void pages_pad(struct pages *pages, struct setting setting, double height);

/* A block's title and origin, on the same page as the `following` points after it. */
void pages_caption(struct pages *pages, const struct block *block, const char *title,
                   double following);
