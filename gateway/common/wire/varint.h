/* varint.h: an unsigned number in seven bits a byte, lowest first. A set top bit says that more
 * follow.
 *
 * A loop over the bytes is quickest for lines and lengths, whose size seldom changes. That of an
 * amount is as good as random, so there the loop would be mispredicted on every other row: the
 * `_amount` functions do the same work with no branch, for up to four bytes. */
#pragma once

#include <endian.h>

#include "common/base/slice.h"

enum { VARINT_MAX_BYTES = 10 };
#define VARINT_TOP_BITS UINT32_C(0x80808080)

/* `at` has room for VARINT_MAX_BYTES. Gives the number's end. */
static inline uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

static inline uint8_t *varint_put_amount(uint8_t *at, uint64_t value)
{
    if (value >> 28)
        return varint_put(at, value);
    uint32_t low = (uint32_t)value;
    uint32_t word =
        (low & 0x7F) | (low & 0x3F80) << 1 | (low & 0x1FC000) << 2 | (low & 0xFE00000) << 3;
    unsigned more = (unsigned)(31 - __builtin_clz(word | 1)) / 8;

    word = htole32(word | VARINT_TOP_BITS >> 8 >> (24 - 8 * more));
    memcpy(at, &word, sizeof word);
    return at + more + 1;
}

/* `*s` is untrusted. False if it ends first, or the number is too long. */
MUST_USE static inline bool varint_take(struct slice *s, uint64_t *out)
{
    if (__builtin_expect(s->len && s->ptr[0] < 0x80, true)) {
        *out = s->ptr[0];
        *s = slice_of(s->ptr + 1, s->len - 1);
        return true;
    }
    *out = 0;
    for (size_t i = 0; i < s->len && i < VARINT_MAX_BYTES; i++) {
        *out |= (uint64_t)(s->ptr[i] & 0x7F) << (7 * i);
        if (s->ptr[i] < 0x80) {
            *s = slice_of(s->ptr + i + 1, s->len - i - 1);
            return true;
        }
    }
    return false;
}

MUST_USE static inline bool varint_take_amount(struct slice *s, uint64_t *out)
{
    uint32_t word = UINT32_MAX;

    if (s->len >= sizeof word)
        memcpy(&word, s->ptr, sizeof word);
    word = le32toh(word);
    uint32_t ends = ~word & VARINT_TOP_BITS;

    if (!ends)
        return varint_take(s, out);
    size_t len = (size_t)__builtin_ctz(ends) / 8 + 1;

    word &= ends ^ (ends - 1);
    *out = (word & 0x7F) | (word >> 1 & 0x3F80) | (word >> 2 & 0x1FC000) | (word >> 3 & 0xFE00000);
    *s = slice_of(s->ptr + len, s->len - len);
    return true;
}
