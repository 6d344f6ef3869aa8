#include "validators/rules/sql_number.h"

#include <float.h>
#include <math.h>

/* A double holds any 15 digits. A ratio often looks like a decimal of that many, so only one with
 * the few places of money is taken for a decimal; others must be shorter. */
enum { DOUBLE_DIGITS = 15, SHORT_DIGITS = 13, MONEY_PLACES = 4, MAX_PLACES = 18 };
/* From here on a double cannot hold every cent. */
#define LARGE 1e13

enum { LONG_LOW, LONG_HIGH, LONG_SCALE, LONG_VALUES };

static const int64_t tens[MAX_PLACES + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

static bool fits_64_bits(__int128 digits)
{
    return digits == (int64_t)digits;
}

static bool is_short(__int128 digits, unsigned scale)
{
    int64_t bound = tens[scale > MONEY_PLACES ? SHORT_DIGITS
                         : scale < 2          ? SHORT_DIGITS + scale
                                              : DOUBLE_DIGITS];

    return digits < bound && digits > -bound;
}

static bool read_at_scale(double value, unsigned scale, struct number *out)
{
    double unit = (double)tens[scale], scaled = value * unit;

    if (!(fabs(scaled) < (double)tens[DOUBLE_DIGITS]))
        return false;
    int64_t digits = (int64_t)(scaled + copysign(0.5, scaled));

    *out = number_decimal(digits, scale);
    return (double)digits / unit == value && is_short(digits, scale);
}

static bool read_long(const struct long_numbers *known, double value, struct number *out)
{
    const struct keymap *map = known ? &known->by_double : NULL;
    double size = fabs(value);
    const struct entry *entry =
        map && map->count ? keymap_find(map, keymap_hash(map, slice_of(&size, sizeof size))) : NULL;

    if (!entry)
        return false;
    __int128 digits = (__int128)entry->values[LONG_HIGH] << 64 | (uint64_t)entry->values[LONG_LOW];

    *out = number_decimal(value < 0 ? -digits : digits, (unsigned)entry->values[LONG_SCALE]);
    return true;
}

struct number number_of_double(const struct long_numbers *known, double value)
{
    struct number number;

    if (read_at_scale(value, 2, &number) || read_long(known, value, &number))
        return number;
    for (unsigned scale = 3; scale <= MAX_PLACES; scale++)
        if (read_at_scale(value, scale, &number))
            return number;
    return (struct number){.kind = NUMBER_INEXACT, .real = value};
}

long double number_value(struct number number)
{
    if (number.kind == NUMBER_INEXACT)
        return number.real;
    long double digits = fits_64_bits(number.digits) ? (long double)(int64_t)number.digits
                                                     : (long double)number.digits;

    return digits / (long double)tens[number.scale];
}

double number_double(struct number number)
{
    if (number.kind != NUMBER_INEXACT && !is_short(number.digits, number.scale))
        number = number_trim(number);
    return number.kind != NUMBER_INEXACT && is_short(number.digits, number.scale)
               ? (double)(int64_t)number.digits / (double)tens[number.scale]
               : (double)number_value(number);
}

struct number number_trim(struct number number)
{
    for (; number.scale && number.digits % 10 == 0; number.scale--)
        number.digits /= 10;
    return number;
}

/* A result within its own error of a decimal of 15 digits is that decimal. `size` is that of the
 * largest number that went into it. */
static struct number settle(long double value, long double size)
{
    double real = (double)value;

    if (size >= DBL_MIN && size < LARGE) {
        int places = DOUBLE_DIGITS - 1 - (int)floor(log10((double)size));
        long double unit = tens[places < MAX_PLACES ? places : MAX_PLACES];
        long double near = rintl(value * unit) / unit;
        struct number decimal = number_of_double(NULL, (double)near);

        if (decimal.kind != NUMBER_INEXACT && fabsl(near - value) <= 2 * DBL_EPSILON * size)
            return decimal;
    }
    return (struct number){.kind = NUMBER_INEXACT, .real = real};
}

static bool widen(struct number *number, unsigned scale)
{
    unsigned more = scale > number->scale ? scale - number->scale : 0;

    number->scale += more;
    return !more || !__builtin_mul_overflow(number->digits, (__int128)tens[more], &number->digits);
}

struct number number_add(struct number a, struct number b)
{
    struct number sum = a, other = b;

    sum.kind = a.kind > b.kind ? a.kind : b.kind;
    if (sum.kind != NUMBER_INEXACT && widen(&sum, b.scale) && widen(&other, a.scale) &&
        !__builtin_add_overflow(sum.digits, other.digits, &sum.digits))
        return sum;
    long double left = number_value(a), right = number_value(b);

    return settle(left + right, fmaxl(fabsl(left), fabsl(right)));
}

struct number number_subtract(struct number a, struct number b)
{
    b.real = -b.real;
    if (__builtin_sub_overflow((__int128)0, b.digits, &b.digits))
        b = (struct number){.kind = NUMBER_INEXACT, .real = -(double)number_value(b)};
    return number_add(a, b);
}

struct number number_multiply(struct number a, struct number b)
{
    if (a.scale + b.scale > MONEY_PLACES) {
        a = number_trim(a);
        b = number_trim(b);
    }
    struct number product = {.scale = a.scale + b.scale, .kind = a.kind > b.kind ? a.kind : b.kind};

    if (product.kind != NUMBER_INEXACT && product.scale <= MAX_PLACES &&
        !__builtin_mul_overflow(a.digits, b.digits, &product.digits))
        return product;
    long double value = number_value(a) * number_value(b);

    return settle(value, fabsl(value));
}

struct number number_divide(struct number a, struct number b)
{
    long double value = number_value(a) / number_value(b);

    return settle(value, fabsl(value));
}

/* The first 15 digits, if they lie within the places that a decimal can have. */
static struct number leading_digits(struct number number)
{
    if (number.kind != NUMBER_INEXACT || !(fabs(number.real) < (double)tens[MAX_PLACES]))
        return number;
    int places = number.real == 0 ? 0 : DOUBLE_DIGITS - 1 - (int)floor(log10(fabs(number.real)));
    unsigned scale = places < 0 ? 0 : places > MAX_PLACES ? MAX_PLACES : (unsigned)places;

    return number_decimal(llrintl(number.real * (long double)tens[scale]), scale);
}

struct number number_round(struct number number, int places, enum rounding rounding)
{
    number = leading_digits(number);
    if (number.kind == NUMBER_INEXACT)
        return number;
    if (places >= (int)number.scale)
        return number_decimal(number.digits, number.scale);
    unsigned whole_places = places >= 0 ? 0 : places < -MAX_PLACES ? MAX_PLACES : (unsigned)-places;
    unsigned scale = places > 0 ? (unsigned)places : 0;
    __int128 unit = (__int128)tens[number.scale - scale] * tens[whole_places];
    __int128 kept = number.digits / unit, twice_rest = number.digits % unit * 2;

    if (twice_rest < 0)
        twice_rest = -twice_rest;
    if (twice_rest > unit || (twice_rest == unit && (rounding == ROUND_HALF_UP || kept % 2)))
        kept += number.digits < 0 ? -1 : 1;
    return number_multiply(number_decimal(kept, scale), number_integer(tens[whole_places]));
}

bool number_to_minor(struct number number, unsigned scale, int64_t *minor)
{
    number = leading_digits(number);
    if (number.scale > scale)
        number = number_trim(number);
    if (number.kind == NUMBER_INEXACT || number.scale > scale || !widen(&number, scale))
        return false;
    *minor = (int64_t)number.digits;
    return fits_64_bits(number.digits);
}

bool number_argument(sqlite3_context *call, sqlite3_value *value, struct number *out)
{
    int type = sqlite3_value_numeric_type(value);

    if (type == SQLITE_INTEGER)
        *out = number_integer(sqlite3_value_int64(value));
    else if (type == SQLITE_FLOAT)
        *out = number_of_double(sqlite3_user_data(call), sqlite3_value_double(value));
    else if (type != SQLITE_NULL)
        sqlite3_result_error(call, SQL_NOT_A_NUMBER, -1);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* Where two long numbers share a double, the first stands for both unless they differ in cents. */
RARE static void long_result(sqlite3_context *call, struct long_numbers *known,
                             struct number number)
{
    struct keymap *map = &known->by_double;
    double real = number_double(number), size = fabs(real);
    unsigned __int128 digits =
        number.digits < 0 ? -(unsigned __int128)number.digits : (unsigned __int128)number.digits;
    const int64_t values[] = {(int64_t)digits, (int64_t)(digits >> 64), number.scale};
    struct entry *entry = NULL;
    struct error err;

    if (map->value_count || keymap_init(map, LONG_VALUES, 0, &err))
        entry = keymap_add(map, keymap_hash(map, slice_of(&size, sizeof size)));
    if (!entry) {
        sqlite3_result_error_nomem(call);
        return;
    }
    if (!entry->marks)
        memcpy(entry->values, values, sizeof values);
    entry->marks = 1;
    if (size >= LARGE && memcmp(entry->values, values, sizeof values) != 0)
        sqlite3_result_error(call, SQL_TOO_LONG, -1);
    else
        sqlite3_result_double(call, real);
}

void number_result(sqlite3_context *call, struct long_numbers *known, struct number number)
{
    if (number.kind == NUMBER_DECIMAL && !is_short(number.digits, number.scale))
        number = number_trim(number);
    if (number.kind == NUMBER_INEXACT)
        sqlite3_result_double(call, number.real);
    else if (number.kind == NUMBER_INTEGER && fits_64_bits(number.digits))
        sqlite3_result_int64(call, (int64_t)number.digits);
    else if (number.kind == NUMBER_INTEGER)
        sqlite3_result_error(call, SQL_OVERFLOW, -1);
    else if (is_short(number.digits, number.scale))
        sqlite3_result_double(call, number_double(number));
    else
        long_result(call, known, number);
}
