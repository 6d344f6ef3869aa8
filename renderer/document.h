/* document.h: a report as every format for people draws it, so that they all say the same.
 *
 * In order: the title, the warnings and the legend; the blocks; the statement of how far it was
 * checked; the queries; and the rows of each table that the blocks do not show whole. Every text
 * in it is ready to show, but still needs escaping. */
#pragma once

#include "renderer/chart/chart.h"
#include "renderer/prose.h"

enum block_kind { BLOCK_PROSE, BLOCK_GRID, BLOCK_CHART, BLOCK_PICTURE };

struct picture {
    struct slice png; /* made by render_picture */
    unsigned width, height;
};

struct block {
    enum block_kind kind;
    const char *title;              /* NULL for the report's own text */
    const char *origin;             /* who made what it shows, in a few words */
    bool is_jobs;                   /* the job could choose some of it */
    const char *note;               /* goes beneath it; may be empty */
    const struct table *summary_of; /* or NULL */
    union {
        struct prose prose;
        struct grid grid;
        struct chart chart;
        struct picture picture;
    };
};

struct entry {
    const char *label, *text;
};

struct entries {
    struct entry *at;
    size_t count;
};

/* The rows of one table. */
struct listing {
    struct block block;     /* a grid, with a note only if it is empty */
    bool is_shown;          /* the blocks have every row already */
    size_t printed_rows;    /* how many the PDF holds */
    const char *print_note; /* says so, if that is not all; or NULL */
};

struct report_document {
    const char *title, *subtitle;
    const char *classification;
    struct entries warnings;
    struct prose legend; /* how to tell figures from words; empty if there is no text */
    const struct block *blocks;
    size_t block_count;
    struct entries statement, queries;
    struct listing *listings; /* one for each table */
    size_t listing_count;
};

/* `tables` are arranged. `*out` borrows from them, the policy and the arena of `texts`. */
MUST_USE bool document_compose(const struct policy *policy, enum classification classification,
                               struct tables tables, struct texts *texts,
                               struct report_document *out, struct error *err);

/* Where a reader finds what a format had to cut, as a sentence. */
const char *full_data_hint(const struct policy *policy);
