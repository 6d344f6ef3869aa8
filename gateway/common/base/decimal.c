#include "common/base/decimal.h"

struct decimal_text decimal_format(int64_t minor, unsigned scale)
{
    uint64_t rest = minor < 0 ? 0 - (uint64_t)minor : (uint64_t)minor;
    struct decimal_text out;
    char digits[20];
    size_t count = 0, len = 0;

    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while ((rest || count <= scale) && count < sizeof digits);
    if (minor < 0)
        out.text[len++] = '-';
    while (count) {
        if (count == scale)
            out.text[len++] = '.';
        out.text[len++] = digits[--count];
    }
    out.text[len] = '\0';
    return out;
}

bool decimal_parse(struct slice text, unsigned scale, int64_t *minor)
{
    bool negative = slice_strip_prefix(&text, SLICE("-"));
    struct slice whole;
    uint64_t value;

    if ((slice_split(&text, '.', &whole) && text.len == 0) || !slice_to_u64(whole, &value))
        return false;
    for (size_t i = 0; i < scale || i < text.len; i++) {
        unsigned digit = i < text.len ? (unsigned)text.ptr[i] - '0' : 0;

        if (digit > (i < scale ? 9 : 0))
            return false;
        if (i < scale && (__builtin_mul_overflow(value, 10, &value) ||
                          __builtin_add_overflow(value, digit, &value)))
            return false;
    }
    if (value > INT64_MAX)
        return false;
    *minor = negative ? -(int64_t)value : (int64_t)value;
    return true;
}
