/* short.h: copying and comparing the few bytes of a cell or a key.
 *
 * A call to the C library costs more than such work does. Two moves that overlap cover any length
 * from one width to twice that, and reach no byte outside the slice. */
#pragma once

#include "common/base/slice.h"

#define SHORT_INLINE __attribute__((always_inline)) static inline

SHORT_INLINE void copy_ends(uint8_t *to, struct slice from, size_t width)
{
    memcpy(to, from.ptr, width);
    memcpy(to + from.len - width, from.ptr + from.len - width, width);
}

/* Any length will do. Gives the end of the copy. */
SHORT_INLINE uint8_t *short_copy(uint8_t *to, struct slice from)
{
    if (from.len >= 8 && from.len <= 16)
        copy_ends(to, from, 8);
    else if (from.len > 16 && from.len <= 32)
        copy_ends(to, from, 16);
    else if (from.len)
        memcpy(to, from.ptr, from.len);
    return to + from.len;
}

SHORT_INLINE bool ends_equal(struct slice a, struct slice b, size_t width)
{
    return memcmp(a.ptr, b.ptr, width) == 0 &&
           memcmp(a.ptr + a.len - width, b.ptr + a.len - width, width) == 0;
}

SHORT_INLINE bool short_equal(struct slice a, struct slice b)
{
    if (a.len != b.len || a.len < 8 || a.len > 32)
        return slice_equal(a, b);
    return a.len <= 16 ? ends_equal(a, b, 8) : ends_equal(a, b, 16);
}
