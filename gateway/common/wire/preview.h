/* preview.h: the bounds that the gateway, the preview worker and the renderer agree on.
 *
 * A picture travels as bare pixels: rows from the top, four bytes each (red, green, blue and one
 * that is ignored), with its width and height in the request. */
#pragma once

#define CHECK_PREVIEW "preview"

enum {
    PREVIEW_PAGE_ROWS = 100,
    PREVIEW_PAGE_LINES = 500,
    PREVIEW_TEXT_BYTES = 2000, /* a longer line is wrapped, and a longer cell is cut */
    PICTURE_MAX_SIDE = 2000,
    PICTURE_PIXEL_BYTES = 4,
};
