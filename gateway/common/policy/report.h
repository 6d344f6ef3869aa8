/* report.h: how a policy wants its tables shown. It comes from the data owner, and is trusted. */
#pragma once

#include "common/policy/node.h"
#include "common/policy/schema.h"

struct output;

/* What `release.formats` may list; ends with NULL. */
extern const char *const report_formats[];

/* For the gateway's own pages. No policy may list it. */
#define REPORT_FORMAT_JSON "json"

/* One bar for each line of the summary. */
struct report_chart {
    bool shown;
    const char *title; /* NULL to name it after its columns */
    size_t value;      /* a position in the totals, or NO_COLUMN for the number of rows */
};

/* A column of the summary. */
struct report_total {
    size_t column; /* holds CELL_INTEGER numbers */
    const char *label;
    bool is_gross; /* the values are added without their signs */
};

struct report_table {
    const struct output *output;
    const char *title;      /* NULL to name it after its file */
    struct columns columns; /* every field once, in the order shown */
    const struct report_total *totals;
    size_t total_count;
    size_t summary_by; /* or NO_COLUMN */
    struct report_chart chart;
};

struct report {
    const char *title;
    const struct report_table *tables; /* one for each table output that is rendered */
    size_t table_count;
};

/* Reads the key `report` of the policy `root`, and gives defaults where it is absent. `*out`
 * borrows from the document, `outputs` and `arena`. */
MUST_USE bool report_parse(struct node root, const struct output *outputs, size_t output_count,
                           struct arena *arena, struct report *out, struct error *err);

/* NULL if that output is not rendered. */
const struct report_table *report_table_of(const struct report *report,
                                           const struct output *output);
