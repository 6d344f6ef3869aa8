/* number.h: JSON numbers compared as the decimals that they are, never as doubles. */
#pragma once

#include "common/base/slice.h"

enum { NUMBER_MAX_BYTES = 400 };

/* digits * 10^exponent, with no zero at either end of the digits. Zero has none. */
struct number {
    bool negative;
    int64_t exponent;
    size_t count;
    char digits[NUMBER_MAX_BYTES];
};

/* How many bytes at the start of `text` are a JSON number with at most nine exponent digits. */
size_t number_length(struct slice text);

/* `text` is such a number, of at most NUMBER_MAX_BYTES. */
void number_read(struct slice text, struct number *out);

int number_compare(const struct number *a, const struct number *b);

/* `divisor` is not zero, and has at most 19 digits. */
bool number_is_multiple(const struct number *number, const struct number *divisor);
