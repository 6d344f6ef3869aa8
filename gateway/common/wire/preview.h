/* preview.h: the bounds that the gateway, the preview worker and the renderer agree on.
 *
 * A picture travels as bare pixels: rows from the top, four bytes each (red, green, blue and one
 * that is ignored), with its width and height in the request. */
#pragma once

#include "common/wire/request.h"

#define CHECK_PREVIEW "preview"

/* The kinds of picture. Each has a worker that draws it. */
#define PICTURE_RASTER "raster"
#define PICTURE_SVG "svg"
#define PICTURE_PDF "pdf"

enum {
    PREVIEW_PAGE_ROWS = 100,
    PREVIEW_PAGE_LINES = 500,
    PREVIEW_TEXT_BYTES = 2000,   /* a longer line is wrapped, and a longer cell is cut */
    PREVIEW_MAX_PICTURES = 1000, /* images and PDFs in one file; a PDF's pages have no limit */
    PICTURE_MAX_SIDE = 2000,
    PICTURE_PIXEL_BYTES = 4,
};

/* The grey that shows where a picture is transparent: a chequerboard, on which white is visible. */
static inline uint8_t picture_backdrop(size_t column, size_t row)
{
    enum { SIDE = 8, LIGHT = 0xFF, DARK = 0xD8 };

    return (column / SIDE + row / SIDE) % 2 ? DARK : LIGHT;
}

/* What the operation `pixels` is to draw: the entry of `members` that the argument `member` counts
 * to from 1, or else the one file in `snapshot`. */
MUST_USE bool picture_source(const struct request *request, struct slice *out, struct error *err);
