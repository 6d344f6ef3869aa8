/* scan.h: taking bytes and digits from the front of untrusted text. */
#pragma once

#include "common/base/slice.h"

static inline bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(uint8_t byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* Drops `byte` if it comes next, and says whether it did. */
static inline bool scan_byte(struct slice *s, uint8_t byte)
{
    if (s->len == 0 || s->ptr[0] != byte)
        return false;
    *s = slice_skip(*s, 1);
    return true;
}

/* Drops a plus or minus sign if one comes next, and says whether it was a minus. */
static inline bool scan_sign(struct slice *s)
{
    return !scan_byte(s, '+') && scan_byte(s, '-');
}

/* Takes the longest run of bytes that `belongs` accepts, which may be empty. */
static inline struct slice scan_while(struct slice *s, bool (*belongs)(uint8_t))
{
    size_t len = 0;

    while (len < s->len && belongs(s->ptr[len]))
        len++;
    struct slice run = slice_head(*s, len);

    *s = slice_skip(*s, len);
    return run;
}

/* Takes a run of `least` to `most` digits, where `most` is at most 9. */
MUST_USE static inline bool scan_int(struct slice *s, size_t least, size_t most, int *out)
{
    struct slice digits = scan_while(s, is_digit);

    if (digits.len < least || digits.len > most)
        return false;
    *out = 0;
    for (size_t i = 0; i < digits.len; i++)
        *out = *out * 10 + (digits.ptr[i] - '0');
    return true;
}

static inline struct slice without_trailing_zeros(struct slice digits)
{
    while (digits.len && digits.ptr[digits.len - 1] == '0')
        digits.len--;
    return digits;
}
