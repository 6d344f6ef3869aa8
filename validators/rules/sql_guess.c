#include "validators/rules/sql_guess.h"

#include "common/base/decimal.h"
#include "common/base/names.h"

static bool is_numeric(struct guess guess)
{
    return guess.type == FIELD_NUMBER || guess.type == FIELD_INTEGER ||
           guess.type == FIELD_BOOLEAN || guess.type == FIELD_YEAR;
}

struct guess guess_arithmetic(struct guess a, struct guess b)
{
    bool has_fraction = a.type == FIELD_NUMBER || b.type == FIELD_NUMBER;

    return (struct guess){.type = has_fraction ? FIELD_NUMBER : FIELD_INTEGER,
                          .scale = a.scale > b.scale ? a.scale : b.scale};
}

struct guess guess_either(struct guess a, struct guess b)
{
    struct guess either = guess_arithmetic(a, b);

    if (a.type == b.type || b.type == FIELD_ANY)
        either.type = a.type;
    else if (a.type == FIELD_ANY)
        either.type = b.type;
    else if (!is_numeric(a) || !is_numeric(b))
        either.type = FIELD_STRING;
    return either;
}

struct guess guess_number(struct slice literal)
{
    struct slice whole;
    uint64_t value;

    if (slice_to_u64(literal, &value))
        return (struct guess){FIELD_INTEGER, 0, value <= DECIMAL_MAX_SCALE ? (unsigned)value : 0};
    slice_split(&literal, '.', &whole);
    bool has_places = literal.len <= DECIMAL_MAX_SCALE && slice_to_u64(literal, &value);

    return (struct guess){.type = FIELD_NUMBER, .scale = has_places ? (unsigned)literal.len : 0};
}

struct guess guess_call(const struct token *function, const struct guesses *arguments)
{
    struct guess first = arguments->first[0];

    if (token_among(function, NAMES("min", "max", "coalesce", "ifnull")))
        return arguments->all;
    if (token_among(function,
                    NAMES("nullif", "lag", "lead", "first_value", "last_value", "nth_value")))
        return first;
    if (token_is(function, "iif"))
        return guess_either(arguments->first[1], arguments->first[2]);
    if (token_among(function, NAMES("sum", "total", "abs")))
        return guess_arithmetic(first, first);
    if (token_among(function, NAMES("avg", "median", "percentile", "percentile_cont", "stddev",
                                    "stddev_samp", "stddev_pop")))
        return guess_arithmetic(first, GUESS(FIELD_NUMBER));
    if (token_among(function, NAMES("round", "round_half_up", "round_half_even")))
        return (struct guess){.type = FIELD_NUMBER, .scale = arguments->first[1].literal};
    if (token_is(function, "date"))
        return GUESS(FIELD_DATE);
    if (token_among(function,
                    NAMES("strftime", "time", "datetime", "substr", "substring", "trim", "ltrim",
                          "rtrim", "upper", "lower", "replace", "printf", "format", "group_concat",
                          "regexp_extract", "char", "hex", "quote", "typeof", "parent")))
        return GUESS(FIELD_STRING);
    return GUESS(FIELD_ANY);
}

struct guess guess_cast(struct guess value, const struct token *type)
{
    if (token_among(type, NAMES("text", "varchar", "char")))
        return GUESS(FIELD_STRING);
    if (token_among(type, NAMES("integer", "int", "bigint")))
        return GUESS(FIELD_INTEGER);
    return guess_arithmetic(value, GUESS(FIELD_NUMBER));
}
