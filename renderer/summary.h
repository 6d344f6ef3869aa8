/* summary.h: the counts and exact sums of a table, for each value of one column and in all. */
#pragma once

#include "renderer/table.h"

/* Past this many values, the rest share one line. */
enum { SUMMARY_MAX_GROUPS = 30 };

struct summary_line {
    struct cell value; /* of the column that is summarised by */
    const char *label; /* in place of the value, on the lines that add several up */
    uint64_t rows;
    sum_t *sums; /* one for each of the layout's totals */
};

struct summary {
    struct summary_line lines[SUMMARY_MAX_GROUPS + 2]; /* the groups in order, then the total */
    size_t count;                                      /* at least 1 */
};

/* `*out` borrows from the table and `arena`. */
MUST_USE bool summary_make(const struct table *table, struct arena *arena, struct summary *out,
                           struct error *err);
