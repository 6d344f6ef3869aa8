/* pixels.h: an untrusted PNG or JPEG image as bare pixels. It is here with the other readers of the
 * two formats, for the preview worker. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

/* Rows from the top, of red, green, blue and alpha. The caller frees `rgba`. */
struct pixels {
    uint8_t *rgba;
    size_t width, height;
};

/* `*out` starts zeroed. A JPEG may come out smaller, but keeps a side of at least `enough`. */
MUST_USE bool pixels_decode(struct slice file, size_t enough, struct pixels *out,
                            struct error *err);
