/* tally.h: a table's rows, counted and added up exactly by the values of some columns. A summary,
 * a pivot and the figures of a chart are each one tally. */
#pragma once

#include "renderer/grid.h"

enum { AXIS_MAX_VALUES = 2000 };

struct axis {
    struct columns by; /* at most PIVOT_MAX_KEYS */
    size_t most;       /* of its values; the rest share one place. At most AXIS_MAX_VALUES */
    bool by_value;     /* otherwise in the order in which the rows bring them */
};

struct measure {
    size_t column; /* or NO_COLUMN to count rows */
    bool is_gross; /* the values are added without their signs */
    const char *label;
};

struct tally {
    struct axis down;   /* with no column, there is only the total */
    struct axis across; /* with a column, there is one measure */
    const struct measure *measures;
    size_t measure_count;
    bool has_totals;
    bool keeps_rows; /* each row has a line of its own */

    /* Set by tally_make. */
    bool has_others; /* the last line before the total stands for several values */
    bool has_merged; /* some figure is the sum of several rows */
};

MUST_USE bool tally_make(const struct table *table, struct tally *tally, struct texts *texts,
                         struct grid *out, struct error *err);

/* Whether an axis over `column` should go by its values, and not by the order of the rows. */
bool axis_goes_by_value(const struct table *table, size_t column, bool is_crossed);
