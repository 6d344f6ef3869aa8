/* changes.h: how a table differs from the same table in an earlier report.
 *
 * A row is known by the primary key, or
 * without one by the columns that hold no quantity. It counts as altered only if that names one
 * row in each report: any other difference is a row gone and a row new. */
#pragma once

#include "renderer/table.h"

enum change_kind { CHANGE_NEW, CHANGE_GONE, CHANGE_ALTERED, CHANGE_KINDS };
extern const char *const change_names[]; /* ends with NULL */

struct change {
    enum change_kind kind;
    const struct table *table; /* the earlier one, for a row that is gone */
    size_t row;
    size_t earlier_row; /* of one that is altered */
};

struct changes {
    struct change *at;
    size_t count;
    const struct table *tables[2]; /* today's, and the earlier */
    struct arena arena;
};

#define AUTO_CHANGES AUTO(changes_free)
void changes_free(struct changes *changes);

/* Whether both have the same fields. Any number is like any other. */
bool tables_are_alike(const struct table *now, const struct table *earlier);

/* For tables that are alike. In the order of the rows, with those that are gone last. */
MUST_USE bool changes_find(const struct table *now, const struct table *earlier,
                           struct changes *out, struct error *err);

bool changes_cell_differs(const struct changes *changes, size_t column, const struct cell *now,
                          const struct cell *earlier);

/* As table_sort_by and table_sort_by_size would. */
void changes_sort(struct changes *changes, struct sort_key key, bool by_size);
