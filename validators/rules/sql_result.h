/* sql_result.h: from the values of a query's result to typed cells, and to fields for them. */
#pragma once

#include "validators/rules/database.h"

/* How a field is read from the result. */
struct result_column {
    const struct field *field;
    int position;    /* -1 if the result lacks it */
    bool is_minor;   /* it is NAME_minor */
    bool may_round;  /* half up, to the field's scale */
    char digits[32]; /* of the last number that was spelt as text */
};

struct result_column result_column_for(const struct database *database, const struct field *field);

/* Of the current row. Its text lasts until the next one. */
struct datum result_datum(const struct database *database, int position);

/* False if the datum cannot be a cell of that field without loss. The cell borrows from the datum
 * or from `column`. */
MUST_USE bool result_cell(const struct database *database, struct result_column *column,
                          struct datum datum, struct cell *out);

/* Past the limit computedRows, an ERROR_BAD_INPUT. */
MUST_USE bool result_within_rows(const struct limits *limits, uint64_t rows, struct error *err);

/* What the values of one column have been so far. It starts zeroed. */
struct survey {
    struct guess guess;
    bool has_text, has_number, has_real, has_stranger; /* a stranger does not fit the guess */
    unsigned places;
    long double largest;
};

void survey_add(struct survey *survey, const struct database *database, struct datum datum);
/* Sets the type and scale that hold every value without loss. */
void survey_settle(const struct survey *survey, struct field *field);
