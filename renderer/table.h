/* table.h: the tables of a report, each in one fixed order.
 *
 * The rows come from a parser that may be compromised, so each is checked once as it is loaded.
 * The order of a job's rows depends on their values alone, never on how the job wrote them. */
#pragma once

#include "renderer/column.h"

enum { PRINTED_CELLS = 50000 };

enum row_order {
    ORDER_BY_VALUE, /* of the key: 2 comes before 10 */
    ORDER_BY_BYTES, /* of the key as it is written */
};

/* Whether groups were left out of a table to protect those in them. The gravest comes first. */
enum withheld { WITHHELD_SOME, WITHHELD_UNKNOWN, WITHHELD_NONE };

struct table {
    const struct report_table *layout;
    const struct schema *schema;
    struct slice name;      /* of the job's file: untrusted */
    const char *title;      /* ready to show */
    struct column *columns; /* one for each field */
    struct survey *surveys; /* that they were made from */
    size_t row_count;
    enum withheld withheld;
    bool has_stated_order; /* a query's, or a sort key's */

    struct rows start;
    struct table_row *rows;
    struct cell *cells; /* of the row last read, with room for a second */
};

struct tables {
    struct table *at; /* in the policy's order, then by name */
    size_t count;
    struct slice pack; /* that they came in, with the notes and pictures that the text includes */
};

/* Takes the tables in `pack` that the policy renders. `withheld` is the verdict's, or NULL. `*out`
 * borrows from the policy, the pack and the arena of `texts`. */
MUST_USE bool tables_load(const struct policy *policy, struct slice pack, const json_t *withheld,
                          struct texts *texts, struct tables *out, struct error *err);

/* What it takes to show some of the table's rows as they are shown among all. NULL if memory is
 * short. */
json_t *table_shape(const struct table *table);
/* A table of only `rows`, whose `kinds` need not be set. `shape` is not trusted. */
MUST_USE bool table_of_shape(const struct policy *policy, const json_t *shape, struct rows rows,
                             struct texts *texts, struct table *out, struct error *err);

/* Once, on rows as they came. A computed table keeps its order, and a job's is sorted by the
 * primary key and then by every column. The policy's `sort` comes before either. */
void table_arrange(struct table *table, enum row_order order);

/* Rows that are equal in the column keep their order. */
void table_sort_by(struct table *table, struct sort_key key);
/* The same, with numbers taken without their signs. */
void table_sort_by_size(struct table *table, struct sort_key key);

/* The field of this name. An unknown one is ERROR_INVALID. */
MUST_USE bool table_find_column(const struct table *table, const char *name, size_t *out,
                                struct error *err);

/* The same rows in the order that `view` wants. `*out` may borrow from `arena`. */
MUST_USE bool table_as_viewed(const struct table *table, const struct report_view *view,
                              struct arena *arena, struct table *out, struct error *err);

/* Keeps only the rows that `keep` is true of. */
void table_filter(struct table *table, bool (*keep)(const struct cell *cells, void *context),
                  void *context);

/* One cell for each field of the schema, until the next row is read. */
const struct cell *table_row(const struct table *table, size_t row);

/* The row as it is encoded, within the pack. */
struct slice table_row_bytes(const struct table *table, size_t row);

/* How many of its first rows are worth printing, if that many tables share the paper. */
size_t table_printable_rows(const struct table *table, size_t sharers);

/* Whether the inputs alone decide every row and value. */
static inline bool table_is_fixed(const struct table *table)
{
    return table->layout->output->freedom.is_fixed;
}

/* What a sum over all the rows is called. */
static inline const char *table_total_label(const struct table *table)
{
    return table->withheld == WITHHELD_NONE ? "Total" : "Total of the groups shown";
}

/* The field that the report shows at `position`. */
static inline const struct field *table_field(const struct table *table, size_t position)
{
    return &table->schema->fields[table->layout->view.columns.at[position]];
}
