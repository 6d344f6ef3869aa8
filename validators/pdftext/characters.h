/* characters.h: all the characters of a page, each with its box.
 *
 * A line end follows each line, and the words of a line come from left to right in every script. */
#pragma once

#include <poppler.h>

#include "common/base/attributes.h"

/* Parts of a line's height. Between these two, a gap may be a cell's or wide lettering. */
#define NARROWEST_GAP 0.1
#define SURE_GAP 0.6

/* It starts zeroed. */
struct characters {
    gunichar *codes;
    PopplerRectangle *boxes;
    size_t count;
};

#define AUTO_CHARACTERS AUTO(characters_free)
void characters_free(struct characters *page);

/* False if some of the text cannot be had. */
MUST_USE bool characters_read(PopplerPage *source, struct characters *out);

/* Along either axis, since a line may run in any direction. */
double box_distance(const PopplerRectangle *a, const PopplerRectangle *b);
double box_height(const PopplerRectangle *box);

/* Whether the character at `at` stands further than `width` from the last, with nothing between. */
bool follows_gap(const struct characters *page, size_t at, double width);
