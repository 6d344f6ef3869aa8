/* merges.h: a cell that spans several rows or columns, as a reader of the sheet sees it.
 *
 * Each row below its first gets its value. The columns to its right stay empty. Both are marked in
 * the cells' notes. The ranges are untrusted. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/limits.h"
#include "validators/table/record.h"

/* Rows are counted from 1 and columns from 0, and both ends are within it. */
struct merge {
    uint32_t top, bottom, left, right;
};

struct merger {
    const struct merge *next, *end; /* those not yet reached */
    struct cover *covers;           /* for each column */
    struct slice *cells;
    struct cell_note *notes;
    size_t max_width, width; /* `width` reaches the last column that is covered */
    record_fn *each;
    void *context;
    bool out_of_memory;
};

#define AUTO_MERGER AUTO(merger_free)
void merger_free(struct merger *merger);

/* Sorts and borrows `merges`, a buffer of struct merge. `*out` starts zeroed but for `each` and
 * `context`. */
MUST_USE bool merger_open(struct buffer *merges, const struct limits *limits, struct merger *out,
                          struct error *err);

/* Hands the record on. */
record_fn merger_add;
