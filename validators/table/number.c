#include "validators/table/number.h"

enum { MAX_EXPONENT = 400, NOISE_DIGITS = 3, TINY_DIGITS = 6, DOUBLE_DIGITS = 15 };

bool number_scan(struct slice text, struct number *out)
{
    *out = (struct number){.negative = scan_sign(&text)};
    out->whole = scan_while(&text, is_digit);
    if (scan_byte(&text, '.'))
        out->fraction = scan_while(&text, is_digit);
    if (scan_byte(&text, 'e') || scan_byte(&text, 'E')) {
        bool negative = scan_sign(&text);

        if (!scan_int(&text, 1, 3, &out->exponent) || out->exponent > MAX_EXPONENT)
            return false;
        out->exponent *= negative ? -1 : 1;
    }
    return text.len == 0 && out->whole.len + out->fraction.len > 0;
}

/* The digits are numbered from the first that is written, and are zero on either side. */
static int digit_at(const struct number *number, int64_t at)
{
    size_t i = (size_t)at;

    if (at < 0 || i >= number->whole.len + number->fraction.len)
        return 0;
    return (i < number->whole.len ? number->whole.ptr[i]
                                  : number->fraction.ptr[i - number->whole.len]) -
           '0';
}

static int64_t point_at(const struct number *number)
{
    return (int64_t)number->whole.len + number->exponent;
}

/* One past the last digit that is not zero. */
static int64_t end_at(const struct number *number)
{
    int64_t end = (int64_t)(number->whole.len + number->fraction.len);

    while (end > 0 && digit_at(number, end - 1) == 0)
        end--;
    return end;
}

/* Noise fills the digits of a double, or is tiny beside the unit. 0.0003 is neither. */
static bool could_be_noise(const struct number *number, int64_t cut)
{
    int64_t first = 0, end = end_at(number);

    while (first < end && digit_at(number, first) == 0)
        first++;
    for (int64_t i = cut + 1; i < cut + TINY_DIGITS && end - first < DOUBLE_DIGITS; i++)
        if (digit_at(number, i) != digit_at(number, cut))
            return false;
    return true;
}

enum cause number_to_minor(const struct number *number, unsigned scale, int64_t *minor)
{
    int64_t cut = point_at(number) + scale, value = 0;
    int thousandths = 0;

    for (int64_t i = 0; i < cut; i++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit_at(number, i), &value))
            return CAUSE_TOO_LARGE;
    for (int64_t i = cut; i < cut + NOISE_DIGITS; i++)
        thousandths = thousandths * 10 + digit_at(number, i);

    bool just_under = thousandths == 999 && end_at(number) > cut + NOISE_DIGITS;

    if ((thousandths != 0 && !just_under) || !could_be_noise(number, cut))
        return CAUSE_DECIMALS;
    if (__builtin_add_overflow(value, (int)just_under, &value))
        return CAUSE_TOO_LARGE;
    *minor = number->negative ? -value : value;
    return CAUSE_NONE;
}

void number_write(const struct number *number, struct buffer *out)
{
    int64_t point = point_at(number), end = end_at(number), at = 0;

    if (end == 0) {
        buffer_add_byte(out, '0');
        return;
    }
    while (digit_at(number, at) == 0)
        at++;
    if (number->negative)
        buffer_add_byte(out, '-');
    for (at = at < point ? at : point - 1; at < point || at < end; at++) {
        if (at == point)
            buffer_add_byte(out, '.');
        buffer_add_byte(out, (uint8_t)('0' + digit_at(number, at)));
    }
}

static size_t whole_length(struct slice text)
{
    return scan_while(&text, is_digit).len;
}

int number_compare(struct slice a, struct slice b)
{
    bool a_negative = scan_byte(&a, '-'), b_negative = scan_byte(&b, '-');
    size_t a_len = whole_length(a), b_len = whole_length(b);
    int order = a_len == b_len ? slice_compare(a, b) : a_len < b_len ? -1 : 1;

    if (a_negative != b_negative)
        return a_negative ? -1 : 1;
    return a_negative ? -order : order;
}

double number_approximate(struct slice text)
{
    char copy[2 * MAX_EXPONENT];

    return slice_to_text(slice_head(text, sizeof copy - 1), copy, sizeof copy) ? strtod(copy, NULL)
                                                                               : 0;
}
