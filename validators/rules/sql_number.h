/* sql_number.h: exact decimals inside SQLite, which has only integers and doubles.
 *
 * A decimal travels as the double that is nearest to it, so SQLite compares, groups and sorts it
 * rightly. Arithmetic reads the decimal back, works on its digits, and again gives the nearest
 * double. A decimal too long to be read back from its double is looked up in `long_numbers`. */
#pragma once

#include <sqlite3.h>

#include "validators/lib/keys/keymap.h"

#define SQL_OVERFLOW "integer overflow"
#define SQL_NOT_A_NUMBER "arithmetic on text that is not a number"
#define SQL_TOO_LONG "two amounts are too large to tell apart. Use the column NAME_minor"

struct number {
    __int128 digits; /* if it is exact, the value is digits / 10^scale */
    unsigned scale;
    enum { NUMBER_INTEGER, NUMBER_DECIMAL, NUMBER_INEXACT } kind;
    double real; /* NUMBER_INEXACT */
};

/* Those that one query has met. It starts zeroed. */
struct long_numbers {
    struct keymap by_double;
};

static inline struct number number_decimal(__int128 digits, unsigned scale)
{
    return (struct number){.digits = digits, .scale = scale, .kind = NUMBER_DECIMAL};
}

static inline struct number number_integer(int64_t value)
{
    return (struct number){.digits = value, .kind = NUMBER_INTEGER};
}

struct number number_of_double(const struct long_numbers *known, double value);
long double number_value(struct number number);
/* The double that it travels as. */
double number_double(struct number number);
/* Without zeros at the end of its fraction. */
struct number number_trim(struct number number);

struct number number_add(struct number a, struct number b);
struct number number_subtract(struct number a, struct number b);
struct number number_multiply(struct number a, struct number b);
/* `b` is not zero. */
struct number number_divide(struct number a, struct number b);

enum rounding { ROUND_HALF_UP, ROUND_HALF_EVEN }; /* up is away from zero */
/* An inexact number counts as its first 15 digits. `places` may be negative. */
struct number number_round(struct number number, int places, enum rounding rounding);
/* As a count of units of `scale`. False if that would round or overflow. */
MUST_USE bool number_to_minor(struct number number, unsigned scale, int64_t *minor);

/* For a function whose user data is the query's `long_numbers`. False for NULL, and for text that
 * is no number, which also fails the call. */
MUST_USE bool number_argument(sqlite3_context *call, sqlite3_value *value, struct number *out);
void number_result(sqlite3_context *call, struct long_numbers *known, struct number number);
