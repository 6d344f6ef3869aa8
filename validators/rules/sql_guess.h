/* sql_guess.h: the type that an expression is likely to have, told from the query's text.
 *
 * SQLite types values and not columns, so only this knows that a sum of money has two places when
 * it is whole, or when there is no row. A guess decides how values are shown, and never what they
 * are: the values overrule it. */
#pragma once

#include "common/policy/schema.h"
#include "validators/rules/sql_tokens.h"

/* FIELD_ANY where nothing is known. */
struct guess {
    enum field_type type;
    unsigned scale;   /* the fewest places to show */
    unsigned literal; /* the value of a small whole number that is written out */
};

#define GUESS(field_type) ((struct guess){.type = (field_type)})

enum { GUESS_ARGUMENTS = 3 };

/* Of the expressions between two parentheses. */
struct guesses {
    struct guess first[GUESS_ARGUMENTS], all;
    size_t count;
};

/* Of a value that is one or the other. */
struct guess guess_either(struct guess a, struct guess b);
/* Of a sum, difference or product. */
struct guess guess_arithmetic(struct guess a, struct guess b);
struct guess guess_number(struct slice literal);
struct guess guess_call(const struct token *function, const struct guesses *arguments);
/* `type` is the first word after AS. */
struct guess guess_cast(struct guess value, const struct token *type);
