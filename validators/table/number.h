/* number.h: untrusted decimal text, read exactly: never by way of binary floating point. */
#pragma once

#include "base/buffer.h"
#include "validators/table/cause.h"
#include "validators/table/scan.h"

/* Borrows from the text that it was read from. */
struct number {
    bool negative;
    struct slice whole, fraction;
    int exponent;
};

/* [+-]DIGITS[.DIGITS][e[+-]DIGITS], where either side of the point may be empty. */
MUST_USE bool number_scan(struct slice text, struct number *out);

/* Rounds away less than a thousandth of the smallest unit: the noise of binary floating point. */
enum cause number_to_minor(const struct number *number, unsigned scale, int64_t *minor);

/* The canonical spelling: no exponent, plus sign or needless zero. */
void number_write(const struct number *number, struct buffer *out);

/* Compares two canonical spellings by value. */
int number_compare(struct slice a, struct slice b);

/* The nearest double to a canonical spelling. */
double number_approximate(struct slice text);

/* The common case alone: [-]DIGITS[point DIGITS], short, and within the scale. */
MUST_USE static inline bool number_read_plain(struct slice text, uint8_t point, unsigned scale,
                                              int64_t *minor)
{
    enum { SAFE_DIGITS = 18 };
    bool negative = scan_byte(&text, '-');
    size_t decimals = 0;
    int64_t value = 0;

    if (text.len == 0 || text.len + scale > SAFE_DIGITS)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        if (is_digit(text.ptr[i]))
            value = value * 10 + (text.ptr[i] - '0');
        else if (text.ptr[i] != point || decimals || i == 0 || !(decimals = text.len - 1 - i))
            return false;
    }
    if (decimals > scale)
        return false;
    for (; decimals < scale; decimals++)
        value *= 10;
    *minor = negative ? -value : value;
    return true;
}
