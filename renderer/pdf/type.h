/* type.h: text set in lines, in any script and direction. */
#pragma once

#include <pango/pangocairo.h>

#include "common/base/slice.h"
#include "renderer/pdf/fonts.h"

enum face { FACE_BODY, FACE_BOLD, FACE_HEADING, FACE_TITLE, FACE_COUNT };

struct fonts {
    PangoContext *context; /* NULL on a host with no fonts */
    PangoFontDescription *faces[FACE_COUNT];
    PangoAttrList *attributes;
    size_t missing_glyphs; /* met so far; each is drawn as a box with its code */
};

/* Lines that can be drawn one by one, and so across pages. A zeroed one has none. */
struct lines {
    GPtrArray *lines, *layouts;
    enum face face;
};

#define AUTO_LINES AUTO(lines_free)

/* `text` must have come through spell.h. It is wrapped to `width` points. */
struct lines lines_set(struct fonts *fonts, const char *text, enum face face, double width);
void lines_free(struct lines *lines);

size_t lines_count(const struct lines *lines);
double lines_width(const struct lines *lines, size_t index);
/* With its top left corner at (x, y). */
void lines_draw(const struct lines *lines, size_t index, cairo_t *cairo, double x, double y);

/* From one line to the next. */
double face_leading(enum face face);

/* Of the widest of its first few lines, were `text` wrapped to `most` points. */
double text_width(struct fonts *fonts, const char *text, enum face face, double most);
