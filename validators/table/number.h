/* number.h: untrusted decimal text, read exactly: never by way of binary floating point. */
#pragma once

#include <endian.h>

#include "common/base/buffer.h"
#include "common/base/scan.h"
#include "validators/table/cause.h"

/* Borrows from the text that it was read from. */
struct number {
    bool negative;
    struct slice whole, fraction;
    int exponent;
};

/* [+-]DIGITS[.DIGITS][e[+-]DIGITS], where either side of the point may be empty. */
MUST_USE bool number_scan(struct slice text, struct number *out);

/* Rounds away the noise of binary floating point, if under a thousandth of the smallest unit. */
enum cause number_to_minor(const struct number *number, unsigned scale, int64_t *minor);

/* The canonical spelling: no exponent, plus sign or needless zero. */
void number_write(const struct number *number, struct buffer *out);

/* Compares two canonical spellings by value. */
int number_compare(struct slice a, struct slice b);

/* The nearest double to a canonical spelling. */
double number_approximate(struct slice text);

#define NUMBER_EACH_BYTE UINT64_C(0x0101010101010101)

/* From a digit's value in each byte to a number of two digits in every other byte. False if some
 * byte is no digit. */
static inline bool number_read_pairs(uint64_t word, uint64_t *out)
{
    *out = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    return !((word | (word + NUMBER_EACH_BYTE * (0x80 - 10))) & NUMBER_EACH_BYTE * 0x80);
}

/* Four to eight digits at once. Their number varies from row to row, so a loop would be
 * mispredicted. Two loads that overlap cover the text, behind leading zeros. */
static inline bool number_read_word(struct slice digits, uint64_t *out)
{
    const uint32_t zeros = (uint32_t)(NUMBER_EACH_BYTE * '0');
    size_t padding = 8 * (8 - digits.len);
    uint32_t head, tail;

    memcpy(&head, digits.ptr, sizeof head);
    memcpy(&tail, digits.ptr + digits.len - sizeof tail, sizeof tail);
    uint64_t word = (uint64_t)(le32toh(head) ^ zeros) << padding | (uint64_t)(le32toh(tail) ^ zeros)
                                                                       << 32;

    if (!number_read_pairs(word, &word))
        return false;
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *out = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return true;
}

static inline bool number_append_digits(struct slice digits, uint64_t *value)
{
    for (size_t i = 0; i < digits.len; i++) {
        if (!is_digit(digits.ptr[i]))
            return false;
        *value = *value * 10 + (uint64_t)(digits.ptr[i] - '0');
    }
    return true;
}

/* The common case alone: [-]DIGITS[point DIGITS], short, and within the scale. */
MUST_USE static inline bool number_read_plain(struct slice text, uint8_t point, unsigned scale,
                                              int64_t *minor)
{
    enum { SAFE_DIGITS = 18 };
    bool negative = scan_byte(&text, '-');
    size_t decimals = scale;
    uint64_t value = 0;

    if (text.len == 0 || text.len + scale > SAFE_DIGITS)
        return false;
    while (decimals && (decimals + 1 >= text.len || text.ptr[text.len - 1 - decimals] != point))
        decimals--;
    struct slice whole = slice_of(text.ptr, text.len - decimals - (decimals > 0));

    if (!(whole.len >= 4 && whole.len <= 8 ? number_read_word(whole, &value)
                                           : number_append_digits(whole, &value)) ||
        !number_append_digits(slice_of(text.ptr + text.len - decimals, decimals), &value))
        return false;
    for (; decimals < scale; decimals++)
        value *= 10;
    *minor = negative ? -(int64_t)value : (int64_t)value;
    return true;
}
