/* format.h: the values of JSON Schema's `format` that we enforce. */
#pragma once

#include "common/base/slice.h"

struct format {
    const char *name, *example;
    const char *pattern;
    bool (*is_valid)(struct slice text); /* for what the pattern cannot say, or NULL */
};

extern const struct format formats[]; /* ends with a NULL name */
