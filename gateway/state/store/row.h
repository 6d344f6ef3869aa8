/* row.h: reading a row of db.h into a struct.
 *
 * A column that the statement left out, or that holds another type, is a fault and never a zero.
 * Read every member, then ask row_finish, and use none of them before it has succeeded. */
#pragma once

#include "common/base/json.h"

/* Set `row`, and leave the rest zeroed. What is read borrows from the row. */
struct row_reader {
    const json_t *row;
    const char *bad_column; /* the first one */
};

const char *row_text(struct row_reader *reader, const char *column);
int64_t row_int(struct row_reader *reader, const char *column);
/* The position of the column's text in `names`, which ends with NULL. */
unsigned row_choice(struct row_reader *reader, const char *column, const char *const *names);

/* For a column that may hold SQL's NULL. It must still be there. */
const char *row_text_or_null(struct row_reader *reader, const char *column);
int64_t row_int_or_zero(struct row_reader *reader, const char *column);
json_t *row_json_or_null(struct row_reader *reader, const char *column);

/* `what` names the record in the error, such as "a link". */
MUST_USE bool row_finish(const struct row_reader *reader, const char *what, struct error *err);
