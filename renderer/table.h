/* table.h: the tables of a report, each in one fixed order.
 *
 * The rows come from a parser that may be compromised, so each is checked once as it is loaded.
 * Their order depends on their values alone, never on the order in which the job wrote them. */
#pragma once

#include "common/policy/policy.h"
#include "renderer/spell.h"

enum row_order {
    ORDER_BY_VALUE, /* of the key: 2 comes before 10 */
    ORDER_BY_BYTES, /* of the key as it is written */
};

/* Whether groups were left out of a table to protect those in them. */
enum withheld { WITHHELD_UNKNOWN, WITHHELD_SOME, WITHHELD_NONE };

/* A column of the summary. */
struct total {
    size_t column;
    char label[256];
    bool is_gross; /* the values are added without their signs */
};

struct table {
    const struct report_table *layout;
    const struct schema *schema;
    struct slice name; /* of the job's file: untrusted */
    size_t row_count;
    enum withheld withheld;
    struct total *totals;
    size_t total_count, charted; /* a position in the totals, or NO_COLUMN */

    struct rows start;
    struct table_row *rows;
    struct cell *cells; /* of the row last read */
};

struct tables {
    struct table *at; /* in the policy's order, then by name */
    size_t count;
};

/* Takes the tables in `pack` that the policy renders. `withheld` is the verdict's, or NULL. `*out`
 * borrows from the policy, the pack and the arena. */
MUST_USE bool tables_load(const struct policy *policy, struct slice pack, const json_t *withheld,
                          struct arena *arena, struct tables *out, struct error *err);

/* By the primary key, and then by every column. */
MUST_USE bool table_sort(struct table *table, enum row_order order, struct error *err);

/* By one column. Rows that are equal in it keep their order. */
void table_sort_by(struct table *table, size_t column, bool descending);

/* Keeps only the rows that `keep` is true of. */
void table_filter(struct table *table, bool (*keep)(const struct cell *cells, void *context),
                  void *context);

/* One cell for each field of the schema, until the next row is read. */
const struct cell *table_row(const struct table *table, size_t row);

/* Up to `count` rows from `first` as [[text]], in the order of columns that the report shows. */
json_t *table_texts(const struct table *table, size_t first, size_t count);

/* Missing first, numbers by value, text by bytes. */
int table_compare_values(const struct field *field, const struct cell *a, const struct cell *b);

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
