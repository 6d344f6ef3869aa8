/* preview.h: the bounds that the gateway, the preview worker and the renderer agree on.
 *
 * A picture travels as bare pixels: rows from the top, four bytes each (red, green, blue and one
 * that is ignored), with its width and height in the request. */
#pragma once

#define CHECK_PREVIEW "preview"

/* The kinds of picture. Each has a worker that draws it. */
#define PICTURE_RASTER "raster"
#define PICTURE_SVG "svg"
#define PICTURE_PDF "pdf"

enum {
    PREVIEW_PAGE_ROWS = 100,
    PREVIEW_PAGE_LINES = 500,
    PREVIEW_TEXT_BYTES = 2000, /* a longer line is wrapped, and a longer cell is cut */
    PREVIEW_MAX_PICTURES = 1000, /* images and PDFs in one file; a PDF's pages have no limit */
    PICTURE_MAX_SIDE = 2000,
    PICTURE_PIXEL_BYTES = 4,
};
