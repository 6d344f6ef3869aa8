/* classification.h: how secret data is, and how far a person is cleared. */
#pragma once

enum classification { CLASS_PUBLIC, CLASS_INTERNAL, CLASS_CONFIDENTIAL, CLASS_RESTRICTED };

extern const char *const classification_names[]; /* ends with NULL */

static inline enum classification classification_max(enum classification a, enum classification b)
{
    return a > b ? a : b;
}
