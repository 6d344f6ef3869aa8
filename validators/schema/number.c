#include "validators/schema/number.h"

#include "common/base/scan.h"

enum { MAX_EXPONENT_DIGITS = 9 };

struct parts {
    bool negative, negative_exponent;
    struct slice whole, fraction, exponent;
};

static bool take_digits(struct slice *text, struct slice *out)
{
    *out = scan_while(text, is_digit);
    return out->len;
}

static bool take_parts(struct slice *text, struct parts *out)
{
    *out = (struct parts){.negative = slice_strip_prefix(text, SLICE("-"))};
    if (!take_digits(text, &out->whole) || (out->whole.len > 1 && out->whole.ptr[0] == '0'))
        return false;
    if (slice_strip_prefix(text, SLICE(".")) && !take_digits(text, &out->fraction))
        return false;
    if (!slice_strip_prefix(text, SLICE("e")) && !slice_strip_prefix(text, SLICE("E")))
        return true;
    out->negative_exponent = scan_sign(text);
    return take_digits(text, &out->exponent) && out->exponent.len <= MAX_EXPONENT_DIGITS;
}

size_t number_length(struct slice text)
{
    struct slice rest = text;
    struct parts parts;

    return take_parts(&rest, &parts) ? text.len - rest.len : 0;
}

static void add_digits(struct number *number, struct slice digits)
{
    for (size_t i = 0; i < digits.len && number->count < sizeof number->digits; i++)
        if (number->count || digits.ptr[i] != '0')
            number->digits[number->count++] = (char)digits.ptr[i];
}

void number_read(struct slice text, struct number *out)
{
    struct parts parts;
    uint64_t exponent;

    if (!take_parts(&text, &parts) || !slice_to_u64(parts.exponent, &exponent))
        exponent = 0;
    out->count = 0;
    add_digits(out, parts.whole);
    add_digits(out, parts.fraction);
    out->exponent = (parts.negative_exponent ? -(int64_t)exponent : (int64_t)exponent) -
                    (int64_t)parts.fraction.len;
    for (; out->count && out->digits[out->count - 1] == '0'; out->count--)
        out->exponent++;
    out->negative = parts.negative && out->count;
    if (!out->count)
        out->exponent = 0;
}

static int sign_of(const struct number *number)
{
    return number->negative ? -1 : number->count != 0;
}

int number_compare(const struct number *a, const struct number *b)
{
    int64_t size_a = (int64_t)a->count + a->exponent, size_b = (int64_t)b->count + b->exponent;
    int sign = sign_of(a);

    if (sign != sign_of(b))
        return sign < sign_of(b) ? -1 : 1;
    if (size_a != size_b)
        return size_a < size_b ? -sign : sign;
    return sign * slice_compare(slice_of(a->digits, a->count), slice_of(b->digits, b->count));
}

bool number_is_multiple(const struct number *number, const struct number *divisor)
{
    /* A uint64_t has fewer factors of 2 or of 5 than this, so more zeros change nothing. */
    enum { ENOUGH_ZEROS = 64 };
    int64_t zeros = number->exponent - divisor->exponent;
    unsigned __int128 remainder = 0;
    uint64_t modulus;

    if (!number->count)
        return true;
    if (zeros < 0 || !slice_to_u64(slice_of(divisor->digits, divisor->count), &modulus) || !modulus)
        return false;
    for (size_t i = 0; i < number->count; i++)
        remainder = (remainder * 10 + (unsigned)(number->digits[i] - '0')) % modulus;
    for (int64_t i = 0; i < zeros && i < ENOUGH_ZEROS; i++)
        remainder = remainder * 10 % modulus;
    return remainder == 0;
}
