/* sql_expressions.h: indexes on expressions, for `ON trim(a.id) = trim(b.id)` or GROUP BY a month.
 *
 * SQLite asks a virtual table for an index only on its columns. So an expression over one table's
 * columns becomes a hidden column of that table, if SQLite would then search or sort by it. The
 * answer must not change: wherever that is in doubt, and at any failure, the query stays as it is.
 * The query is hostile, and everything here is compiled under its guard and runs on its budget. */
#pragma once

#include "validators/rules/sql_tokens.h"

enum { EXPRESSION_MAX_OPERANDS = 8 };

struct sql_expression {
    const struct token *first, *end;
    const char *affinity; /* of a column that would compare as it does */
    bool is_text;
    /* A bare column, which is never replaced. Unless it proves to be a table's column of numbers,
     * nor is the expression that lies `other_side` places from it. */
    bool is_witness;
    int other_side;
    struct slice table; /* what stands before the point in each operand; may be empty */
    const struct token *operands[EXPRESSION_MAX_OPERANDS];
    size_t operand_count;
};

/* Fills `out` with the outermost expressions that a column could stand for, and counts them. */
size_t expressions_find(const struct token *tokens, struct sql_expression *out, size_t most);

struct database;

/* Leaves `out` empty, or gives it the text to compile in place of `query`. */
void expressions_to_columns(struct database *database, struct slice query, struct buffer *out);
