/* report.h: how a policy wants its tables shown, and the text around them.
 *
 * In a policy that holds a plan, every word here is the agent's. So nothing here can hide a row or
 * a column, and all text is escaped where it is shown. While a table awaits its fields, what is
 * said of its columns is left unchecked and unset. */
#pragma once

#include "common/policy/node.h"
#include "common/policy/schema.h"

struct output;

/* What `release.formats` may list; ends with NULL. */
extern const char *const report_formats[];

/* For the gateway's own pages. No policy may list it. */
#define REPORT_FORMAT_JSON "json"

enum {
    REPORT_TEXT_BYTES = 64 * 1024, /* of the text, and of each of the job's notes */
    REPORT_MAX_FIGURES = 200,
    REPORT_MAX_PLACED = 40, /* tables, pivots, charts, notes and pictures in the text */
    REPORT_MAX_FILES = 6,   /* the notes and pictures among them */
    REPORT_PICTURE_BYTES = 6 * 1024 * 1024,
    REPORT_MAX_SERIES = 8,
    PIVOT_MAX_KEYS = 4,
};

enum number_format { FORMAT_NUMBER, FORMAT_PERCENT, FORMAT_PLAIN, FORMAT_UNSTATED };

struct category {
    const char *value;
    const char *label; /* or NULL */
    size_t rank;       /* its place in the stated order, or SIZE_MAX */
};

/* How one column is shown to people. */
struct display {
    const char *title; /* NULL for the field's own */
    enum number_format format;
    bool has_decimals;
    unsigned decimals;
    const char *currency;              /* a sign or a code, or NULL */
    const struct category *categories; /* by value */
    size_t category_count;
    bool is_ordered;
};

struct sort_key {
    size_t column;
    bool descending;
};

/* A table's rows, as they are shown in one place. */
struct report_view {
    const char *title;      /* NULL to name it after the table */
    struct columns columns; /* every field once, in the order shown */
    const struct sort_key *sort;
    size_t sort_count;
    struct columns totals, shares;
    size_t subtotal_by; /* or NO_COLUMN */
    uint64_t limit;     /* of the rows shown in place; zero for none */
};

enum chart_type { CHART_BAR, CHART_STACKED, CHART_LINE, CHART_SCATTER };

struct report_chart {
    enum chart_type type;
    const char *title; /* NULL to name it after its columns */
    size_t x;          /* NO_COLUMN for the lines of the summary */
    struct columns y;  /* with none, the number of rows */
    size_t series;     /* each value of this column is a series; or NO_COLUMN */
};

struct report_pivot {
    const char *title;
    struct columns rows;
    size_t across;
    size_t value; /* or NO_COLUMN for the number of rows */
    bool has_totals;
};

struct report_table {
    const struct output *output;
    const struct display *displays; /* one for each field */
    struct report_view view;
    size_t summary_by;                /* or NO_COLUMN */
    const struct report_chart *chart; /* these two may be NULL */
    const struct report_pivot *pivot;
};

enum figure_kind { FIGURE_CELL, FIGURE_SUM, FIGURE_COUNT, FIGURE_PARAMETER };

/* A value that is filled in among the words. */
struct report_figure {
    enum figure_kind kind;
    size_t column;
    const char *row;   /* the first cell of its row, or NULL for the first row */
    const char *value; /* of a parameter, once the policy holds a brief */
};

/* How the text includes a file of the job's. */
enum included_as { INCLUDED_NOT, INCLUDED_NOTES, INCLUDED_PICTURE };

struct report_file {
    enum included_as kind;
    const char *name;
    const char *title; /* or NULL */
};

enum part_kind { PART_WORDS, PART_FIGURE, PART_TABLE, PART_CHART, PART_PIVOT, PART_FILE };

struct report_part {
    enum part_kind kind;
    const struct report_table *table; /* NULL for words or a file */
    union {
        struct slice words; /* Markdown */
        struct report_figure figure;
        struct report_view view;
        struct report_chart chart;
        struct report_pivot pivot;
        struct report_file file;
    };
};

struct report {
    const char *title;
    const struct report_table *tables; /* one for each table output that is rendered */
    size_t table_count;
    const struct report_part *parts; /* of the text */
    size_t part_count;
};

/* Reads the keys `title`, `text` and `report` of the policy `root`, and gives defaults where they
 * are absent. `*out` borrows from the document, `outputs` and `arena`. */
MUST_USE bool report_parse(struct node root, const struct output *outputs, size_t output_count,
                           struct arena *arena, struct report *out, struct error *err);

/* NULL if that output is not rendered. */
const struct report_table *report_table_of(const struct report *report,
                                           const struct output *output);

/* NULL if nothing is said of `value`. */
const struct category *display_category(const struct display *display, struct slice value);
