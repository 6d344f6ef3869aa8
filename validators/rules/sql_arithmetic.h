/* sql_arithmetic.h: the functions that compute on exact decimals. Each returns a SQLite result
 * code, and borrows `known` for the life of `handle`. */
#pragma once

#include "validators/rules/sql_number.h"

/* sql_rewrite puts calls to these in place of operators and of long literals:
 *
 *     a + b * 2      exact_chain(a, b, 2, '+*')
 *     0.1234567      exact_literal('0.1234567') */
#define SQL_CHAIN "exact_chain"
#define SQL_LITERAL "exact_literal"
/* In a chain, a division by a whole number that is written out. */
#define SQL_WHOLE_DIVISION '\\'

/* Those two, and sum, total, avg and round in place of SQLite's own. */
int sql_arithmetic_add(sqlite3 *handle, struct long_numbers *known);
/* round_half_up and round_half_even. */
int sql_rounding_add(sqlite3 *handle, struct long_numbers *known);
/* median, percentile, stddev, variance, corr and their kin. All work over windows too. */
int sql_statistics_add(sqlite3 *handle, struct long_numbers *known);

enum { SQL_PURE = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };

struct scalar {
    const char *name;
    int arguments;
    void (*call)(sqlite3_context *call, int count, sqlite3_value **arguments);
};

struct aggregate {
    const char *name;
    int arguments;
    void (*step)(sqlite3_context *call, int count, sqlite3_value **arguments);
    void (*inverse)(sqlite3_context *call, int count, sqlite3_value **arguments);
    void (*value)(sqlite3_context *call);
    void (*final)(sqlite3_context *call); /* NULL if `value` will do */
};

/* `list` ends with a NULL name. */
int sql_scalars_add(sqlite3 *handle, struct long_numbers *known, const struct scalar *list);
int sql_aggregates_add(sqlite3 *handle, struct long_numbers *known, const struct aggregate *list);
