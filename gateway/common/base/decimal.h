/* decimal.h: exact decimals, held as an integer count of their smallest unit. */
#pragma once

#include "common/base/slice.h"

enum { DECIMAL_MAX_SCALE = 12 };

struct decimal_text {
    char text[24];
};

/* The canonical spelling: -1250 at scale 2 is "-12.50". */
struct decimal_text decimal_format(int64_t minor, unsigned scale);

/* Reads [-]DIGITS[.DIGITS]. False if it overflows or has a nonzero digit past `scale`. */
MUST_USE bool decimal_parse(struct slice text, unsigned scale, int64_t *minor);
