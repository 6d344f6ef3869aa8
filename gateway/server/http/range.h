/* range.h: the Range header of RFC 9110, for one range. */
#pragma once

#include "common/base/slice.h"

struct range {
    enum { RANGE_WHOLE, RANGE_PART, RANGE_UNSATISFIABLE } kind;
    uint64_t offset, len;
};

/* A header that is absent, malformed or asks for several ranges gives the whole. */
struct range range_select(struct slice header, uint64_t size);
