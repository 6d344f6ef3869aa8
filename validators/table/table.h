/* table.h: a schema made ready for use: its columns, its keys and the row that is being read.
 * Exports and outputs are read differently, and then held to it alike. */
#pragma once

#include "validators/table/column.h"
#include "validators/table/keys.h"

struct unique_key {
    struct keys seen;
    struct tally repeats;
    uint64_t first_line; /* of the row that the first repeat repeats */
};

struct table {
    const struct schema *schema;
    struct column *columns;
    struct cell *row; /* the caller fills it */
    size_t width;
    struct unique_key *keys;
    size_t key_count;
    bool faulty, out_of_memory;
    struct arena arena;
};

#define AUTO_TABLE AUTO(table_free)

/* `*out` must start zeroed, and needs table_free whatever the result. */
MUST_USE bool table_open(const struct schema *schema, struct table *out, struct error *err);
void table_free(struct table *table);

/* Finishes the cell at `at`, for which reading `text` gave `cause`. A faulty cell is counted, and
 * becomes a missing one. */
static inline void table_finish_cell(struct table *table, size_t at, enum cause cause,
                                     uint64_t line, struct slice text)
{
    if (cause || (cause = column_check(&table->columns[at], text, &table->row[at]))) {
        column_add_fault(&table->columns[at], cause, line, text);
        table->row[at].kind = CELL_MISSING;
        table->faulty = true;
    }
}

/* Holds the row to the primary and unique keys. */
void table_finish_row(struct table *table, uint64_t line);

/* Adds the findings. It fails if some row could not be checked. */
MUST_USE bool table_explain(const struct table *table, const struct findings *findings,
                            struct error *err);
