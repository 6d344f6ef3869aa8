/* value.h: one made-up value of a field, within its constraints and in the policy's spelling. */
#pragma once

#include "common/policy/schema.h"

struct wish {
    uint64_t ordinal; /* different ones give different values, as far as the field has room */
    bool identifies;  /* it is a key or a group: a number counts up, and text may be awkward */
    int64_t minor;    /* for any other number, in its smallest unit */
    const json_t *examples; /* texts, or none: ordinals below their number give them as they are */
    int64_t *effort;        /* what may still be spent on patterns; negative once it has run out */
};

/* A JSON string, or NULL if there is no memory. */
json_t *value_make(const struct field *field, const struct wish *wish);
