/* number.h: untrusted decimal text, read exactly: never by way of binary floating point. */
#pragma once

#include "base/buffer.h"
#include "validators/table/cause.h"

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
MUST_USE bool number_read_plain(struct slice text, uint8_t point, unsigned scale, int64_t *minor);
