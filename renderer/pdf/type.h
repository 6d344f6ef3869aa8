/* type.h: text set in lines, in any script and direction. */
#pragma once

#include <pango/pangocairo.h>

#include "renderer/pdf/fonts.h"
#include "renderer/prose.h"

enum face {
    FACE_BODY,
    FACE_BOLD,
    FACE_SMALL,
    FACE_SMALL_BOLD,
    FACE_CODE,
    FACE_PROSE,
    FACE_CAPTION,
    FACE_HEADING,
    FACE_TITLE,
    FACE_COUNT,
};

enum color {
    COLOR_NONE = -1,
    COLOR_INK = 0x1B2430,
    COLOR_SOFT = 0x566273,
    COLOR_RULE = 0xD9DEE5,
    COLOR_TINT = 0xF1F4F8,
    COLOR_ACCENT = 0x1F3A5F,
    COLOR_COMPUTED = 0x17427A,
    COLOR_COMPUTED_TINT = 0xDCE9FA,
    COLOR_WARNING = 0x7D4606,
    COLOR_WARNING_TINT = 0xFBECCD,
};

#define CODE_FAMILIES "Noto Sans Mono,DejaVu Sans Mono"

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
struct lines lines_set(struct fonts *fonts, struct slice text, enum face face, double width);
struct lines lines_set_runs(struct fonts *fonts, const struct run *runs, size_t count,
                            enum face face, double width);
void lines_free(struct lines *lines);

size_t lines_count(const struct lines *lines);
double lines_width(const struct lines *lines, size_t index);
/* With its top left corner at (x, y). */
void lines_draw(const struct lines *lines, size_t index, cairo_t *cairo, double x, double y);

/* From one line to the next. */
double face_leading(enum face face);

/* Of the widest of its first few lines, were `text` wrapped to `most` points. */
double text_width(struct fonts *fonts, struct slice text, enum face face, double most);
