/* sql_rewrite.h: a query with exact arithmetic in place of SQLite's, and a guess at its types.
 *
 * SQLite lets a function be replaced but not an operator, so each run of + - * / % becomes one
 * call (sql_arithmetic.h). That takes only the grammar of expressions: the rest is copied. The
 * query is hostile, and what comes out is compiled under the same guard as what went in. */
#pragma once

#include "validators/rules/sql_guess.h"

/* The caller sets the first two, and zeroes the rest. */
struct rewrite {
    struct guess (*column)(const void *context, struct slice name); /* of a table */
    const void *context;

    struct buffer text;
    struct buffer tokens, results;
};

void rewrite_free(struct rewrite *rewrite);

/* Borrows `query`. One that reads the clock, or that cannot be rewritten, is ERROR_INVALID. */
MUST_USE bool sql_rewrite(struct slice query, struct rewrite *rewrite, struct error *err);

/* For the result's column of that name. */
struct guess rewrite_guess(const struct rewrite *rewrite, struct slice name);
