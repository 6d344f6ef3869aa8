/* sql_source.h: a typed table as a virtual table of SQLite.
 *
 * Nothing is copied but a pointer or a number for each cell of the columns that a query names. A
 * join or a grouping gets an index when it first needs one. */
#pragma once

#include "validators/rules/evidence.h"
#include "validators/rules/sql_number.h"

/* How a number with a scale appears. */
enum dialect {
    DIALECT_MINOR, /* only as NAME_minor */
    DIALECT_PLAIN, /* as NAME, and as NAME_minor too, which `*` leaves out */
};

enum { INDEX_MAX_COLUMNS = 8, SOURCE_MAX_EXPRESSIONS = 48 };
/* With its number, the name of an expression's column. */
#define SOURCE_EXPRESSION_MARK "\x01"

/* `type` is SQLite's, and zero for NULL. A number with a scale is held in its smallest unit. */
struct datum {
    union {
        int64_t integer;
        double real;
        const uint8_t *text;
    };
    uint32_t len, type;
};

/* Of a blob, only the type. Text borrows from the value, and is NULL when memory runs out. */
struct datum datum_of_value(sqlite3_value *value);

/* A hidden column, which sql_expressions.h declares and fills. */
struct source_expression {
    const char *affinity; /* NULL if the table has no such column */
    bool is_text;
    bool is_read, is_key; /* SQLite has named it; has weighed an index on it */
};

struct source_column {
    size_t field;    /* the expressions follow the fields */
    bool is_decimal; /* it is the plain value of a number with a scale */
};

/* The caller sets the first three, and zeroes the rest. */
struct source {
    const struct table *table;
    enum dialect dialect;
    struct long_numbers *known;

    bool is_read;   /* the query names it */
    bool is_stream; /* every row is `stream_row` */
    size_t stream_row;
    struct source_expression expressions[SOURCE_MAX_EXPRESSIONS];
    struct source_column *columns;
    size_t column_count;
    struct datum **data; /* for each field, NULL or a datum for each row */
    struct buffer searches;
    struct index *indexes;
    struct arena arena;
};

/* Makes it a table of `handle`, which must be closed first. Called again, it declares the columns
 * anew. Returns a SQLite result code. */
int source_attach(sqlite3 *handle, struct source *source);
void source_free(struct source *source);
void source_drop_expressions(struct source *source);
/* The cells of the one column that the statement compiled last has read, or NULL. */
const struct datum *source_only_column(const struct source *source);
/* Room for `each` bytes a row, for sqlite3_free. It counts towards the query's memory. */
void *source_allocate(const struct source *source, size_t each);

/* For a table with no parts: lends it the row that a query meets next. False when memory runs out.
 */
MUST_USE bool source_present(struct source *source, const struct cell *cells);

/* The columns that an index goes by. */
struct index_key {
    size_t count;
    bool is_ordered; /* it lists every row in order; otherwise it is for index_find */
    struct {
        uint16_t column;
        bool is_descending;
        bool is_numeric; /* text that spells a number is found by that number */
    } terms[INDEX_MAX_COLUMNS];
};

struct row_list {
    const uint32_t *rows;
    size_t count;
    const uint32_t *leaders; /* if ordered: beside each row, the first one with its key */
};

/* The key's columns must be loaded. NULL when memory runs out. */
struct index *index_get(struct source *source, const struct index_key *key);
struct row_list index_rows(const struct index *index);
/* The rows that may equal `values`, in the table's order: SQLite compares them again. False when
 * memory runs out. */
MUST_USE bool index_find(struct index *index, sqlite3_value **values, struct row_list *out);
void indexes_free(struct index *index);
