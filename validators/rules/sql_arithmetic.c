#include "validators/rules/sql_arithmetic.h"

#include <math.h>

#include "common/base/decimal.h"

enum { MAX_ROUNDED_PLACES = 30 };

static void give(sqlite3_context *call, struct number number)
{
    number_result(call, sqlite3_user_data(call), number);
}

/* As SQLite makes an operand of % whole. */
static int64_t whole_part(struct number number)
{
    long double value = number_value(number);

    return value >= INT64_MAX ? INT64_MAX : value > INT64_MIN ? (int64_t)value : INT64_MIN;
}

/* False where SQL gives NULL. */
static bool apply_factor(struct number *term, uint8_t sign, struct number factor)
{
    bool are_whole = term->kind == NUMBER_INTEGER && factor.kind == NUMBER_INTEGER;

    if (sign == '*') {
        *term = number_multiply(*term, factor);
        return true;
    }
    if (sign == '%' ? whole_part(factor) == 0 : number_value(factor) == 0)
        return false;
    if (sign == '%')
        *term = (struct number){.digits = (__int128)whole_part(*term) % whole_part(factor),
                                .kind = are_whole ? NUMBER_INTEGER : NUMBER_DECIMAL};
    else if (sign == SQL_WHOLE_DIVISION && are_whole && factor.digits > 0)
        term->digits /= factor.digits;
    else
        *term = number_divide(*term, factor);
    return true;
}

static struct number apply_term(struct number sum, uint8_t sign, struct number term)
{
    return sign == '-' ? number_subtract(sum, term) : number_add(sum, term);
}

static void call_chain(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const uint8_t *signs = count < 2 ? NULL : sqlite3_value_text(arguments[count - 1]);
    struct number sum = number_integer(0), term, next;
    uint8_t term_sign = '+';

    if (!signs || sqlite3_value_bytes(arguments[count - 1]) != count - 2 ||
        !number_argument(call, arguments[0], &term))
        return;
    for (int i = 1; i < count - 1; i++) {
        uint8_t sign = signs[i - 1];

        if (!number_argument(call, arguments[i], &next))
            return;
        if (sign == '+' || sign == '-') {
            sum = apply_term(sum, term_sign, term);
            term_sign = sign;
            term = next;
        } else if (!apply_factor(&term, sign, next)) {
            return;
        }
    }
    give(call, apply_term(sum, term_sign, term));
}

static void call_literal(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *point = text ? strchr(text, '.') : NULL;
    size_t scale = point ? strlen(point + 1) : 0;
    int64_t digits;

    (void)count;
    if (scale <= DECIMAL_MAX_SCALE && decimal_parse(slice_text(text), (unsigned)scale, &digits))
        give(call, number_decimal(digits, (unsigned)scale));
    else if (text)
        sqlite3_result_double(call, strtod(text, NULL));
}

static void round_as(sqlite3_context *call, int count, sqlite3_value **arguments,
                     enum rounding rounding)
{
    struct number number, places = number_integer(0);

    if (number_argument(call, arguments[0], &number) &&
        (count == 1 || number_argument(call, arguments[1], &places)))
        give(call, number_round(number,
                                (int)fminl(fmaxl(number_value(places), -MAX_ROUNDED_PLACES),
                                           MAX_ROUNDED_PLACES),
                                rounding));
}

static void call_half_up(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    round_as(call, count, arguments, ROUND_HALF_UP);
}

static void call_half_even(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    round_as(call, count, arguments, ROUND_HALF_EVEN);
}

/* The exact values are kept apart, so that a window is exact again once the others have left it.
 * SQLite aligns the state for 64 bits only. */
struct __attribute__((packed, aligned(8))) sum {
    struct number exact;
    long double inexact;
    int64_t count, decimal_count, inexact_count;
};

static void accumulate(sqlite3_context *call, sqlite3_value *value, int direction)
{
    struct sum *sum = sqlite3_aggregate_context(call, sizeof *sum);
    struct number number;

    if (!sum) {
        sqlite3_result_error_nomem(call);
        return;
    }
    if (!number_argument(call, value, &number))
        return;
    sum->count += direction;
    if (number.kind == NUMBER_INEXACT) {
        sum->inexact_count += direction;
        sum->inexact = sum->inexact_count ? sum->inexact + direction * number.real : 0;
    } else {
        sum->decimal_count += number.kind == NUMBER_DECIMAL ? direction : 0;
        sum->exact = apply_term(sum->exact, direction > 0 ? '+' : '-', number);
    }
}

static void sum_step(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    accumulate(call, arguments[0], 1);
}

static void sum_inverse(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    accumulate(call, arguments[0], -1);
}

/* Gives how many values went into `*out`. */
static int64_t sum_so_far(sqlite3_context *call, struct number *out)
{
    const struct sum *sum = sqlite3_aggregate_context(call, 0);

    *out = sum ? sum->exact : number_integer(0);
    if (sum && sum->inexact_count)
        *out =
            number_add(*out, (struct number){.kind = NUMBER_INEXACT, .real = (double)sum->inexact});
    else if (sum && !sum->decimal_count && out->kind == NUMBER_DECIMAL)
        *out = (struct number){.digits = number_trim(*out).digits, .kind = NUMBER_INTEGER};
    return sum ? sum->count : 0;
}

static void sum_value(sqlite3_context *call)
{
    struct number sum;

    if (sum_so_far(call, &sum))
        give(call, sum);
}

static void total_value(sqlite3_context *call)
{
    struct number sum;

    sum_so_far(call, &sum);
    give(call, number_add(sum, number_decimal(0, 0)));
}

static void average_value(sqlite3_context *call)
{
    struct number sum;
    int64_t count = sum_so_far(call, &sum);

    if (count)
        give(call, number_divide(sum, number_integer(count)));
}

int sql_aggregates_add(sqlite3 *handle, struct long_numbers *known, const struct aggregate *list)
{
    int code = SQLITE_OK;

    for (; list->name && code == SQLITE_OK; list++)
        code = sqlite3_create_window_function(handle, list->name, list->arguments, SQL_PURE, known,
                                              list->step, list->final ? list->final : list->value,
                                              list->value, list->inverse, NULL);
    return code;
}

int sql_scalars_add(sqlite3 *handle, struct long_numbers *known, const struct scalar *list)
{
    int code = SQLITE_OK;

    for (; list->name && code == SQLITE_OK; list++)
        code = sqlite3_create_function(handle, list->name, list->arguments, SQL_PURE, known,
                                       list->call, NULL, NULL);
    return code;
}

int sql_rounding_add(sqlite3 *handle, struct long_numbers *known)
{
    static const struct scalar scalars[] = {
        {"round_half_up", 1, call_half_up},
        {"round_half_up", 2, call_half_up},
        {"round_half_even", 1, call_half_even},
        {"round_half_even", 2, call_half_even},
        {0},
    };

    return sql_scalars_add(handle, known, scalars);
}

int sql_arithmetic_add(sqlite3 *handle, struct long_numbers *known)
{
    static const struct scalar scalars[] = {
        {SQL_CHAIN, -1, call_chain},
        {SQL_LITERAL, 1, call_literal},
        {"round", 1, call_half_up},
        {"round", 2, call_half_up},
        {0},
    };
    static const struct aggregate aggregates[] = {
        {"sum", 1, sum_step, sum_inverse, sum_value, NULL},
        {"total", 1, sum_step, sum_inverse, total_value, NULL},
        {"avg", 1, sum_step, sum_inverse, average_value, NULL},
        {0},
    };
    int code = sql_scalars_add(handle, known, scalars);

    return code == SQLITE_OK ? sql_aggregates_add(handle, known, aggregates) : code;
}
