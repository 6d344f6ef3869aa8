/* filter.h: which rows a reader asked for. The arguments may come from a URL.
 *
 * Text is matched against a cell as it is shown, and as the CSV has it, in any case. */
#pragma once

#include "renderer/grid.h"

enum { FILTER_MAX_CONDITIONS = 16 };

struct condition {
    size_t column;    /* or NO_COLUMN for any */
    unsigned accepts; /* how a cell may stand to what is wanted: see filter.c */
    struct buffer wanted;
    bool is_number;
    sum_t number; /* at DECIMAL_MAX_SCALE */
};

/* It starts zeroed. A row must meet all of it. */
struct row_filter {
    struct condition conditions[FILTER_MAX_CONDITIONS + 1];
    size_t count;
    struct grid summary;
    size_t summary_by, line;
    const char *line_label; /* NULL unless one line of the summary was asked for */
    struct buffer spelled, folded;
};

#define AUTO_FILTER AUTO(filter_free)
void filter_free(struct row_filter *filter);

/* Reads `filter`, `conditions` and `line`. `table` is arranged, and still has all its rows. */
MUST_USE bool filter_read(const struct table *table, const json_t *args, struct texts *texts,
                          struct row_filter *out, struct error *err);

/* `cells` are a row of `table`, which is the filter's or one alike. */
bool filter_keeps(struct row_filter *filter, const struct table *table, const struct cell *cells);

/* Whether every row so far could be judged. */
MUST_USE bool filter_ok(const struct row_filter *filter, struct error *err);
