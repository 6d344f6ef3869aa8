/* pages.h: a PDF written from top to bottom, with the classification on every page. */
#pragma once

#include "renderer/format.h"
#include "renderer/pdf/type.h"

enum { PAGE_MARGIN = 42, PAGE_SHORT_SIDE = 595, PAGE_LONG_SIDE = 842 }; /* A4, in points */

enum color {
    COLOR_INK = 0x1B2430,
    COLOR_SOFT = 0x566273,
    COLOR_RULE = 0xD9DEE5,
    COLOR_TINT = 0xF4F6F9,
    COLOR_ACCENT = 0x1F3A5F,
    COLOR_ABOVE = 0x2F5D94,
    COLOR_BELOW = 0xC2701C,
    COLOR_WARNING = 0x8A4B08,
};

struct pages {
    const struct rendering *rendering;
    struct fonts *fonts;
    cairo_t *cairo;
    unsigned number;
    bool landscape;
    double y; /* the top of what comes next */
};

/* Starts the first page. cairo keeps its first failure, and pages_close tells. */
struct pages pages_open(const struct rendering *rendering);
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

void pages_color(const struct pages *pages, enum color color);
void pages_fill(const struct pages *pages, enum color color, double x, double y, double width,
                double height);

/* One line in the current colour, cut with an ellipsis if it is wider than `width`. `align` is 0
 * for the left, 0.5 for the middle and 1 for the right. */
void pages_label(const struct pages *pages, const char *text, enum face face, double x, double y,
                 double width, double align);

/* Wrapped, from `indent` to the right margin, and over as many pages as it takes. */
void pages_paragraph(struct pages *pages, const char *text, enum face face, enum color color,
                     double indent);

/* Never the last thing on its page. */
void pages_heading(struct pages *pages, const char *text);
