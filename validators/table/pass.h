/* pass.h: one reading of the rows of an export, from its header to its end.
 *
 * Every row becomes data, a fault, or a skipped row that is counted. A pass says nothing until it
 * is asked to, since its conventions may prove wrong and another take its place. */
#pragma once

#include "validators/table/clean.h"
#include "validators/table/inference.h"
#include "validators/table/table.h"
#include "validators/table/totals.h"

/* The rows that are not plain data. */
enum row_kind {
    ROW_TITLE,
    ROW_BLANK,
    ROW_UNDECLARED_ONLY,
    ROW_HEADER_AGAIN,
    ROW_TOTALS,
    ROW_FOOTNOTE,
    ROW_NAMED_TOTAL,
    ROW_SHORT,
    ROW_PADDED,
    /* The rest are faults. */
    ROW_NO_KEY,
    ROW_WRONG_TOTAL,
    ROW_SUBTOTAL,
    ROW_CUT,
    ROW_LONG,
    ROW_SHIFTED,
    ROW_STRAY_NOTE,
    ROW_KIND_COUNT,
};

struct pass_column {
    struct inference inference;
    struct sum sum;
    size_t position;
    bool is_key, is_summed;
    enum cell_kind plain; /* of a value that needs only to be taken; missing if none does */
    unsigned scale;
    struct slice text; /* in the present row; a NULL `ptr` if it is missing */
};

struct pass {
    const struct input *input;
    const struct header *header;
    bool is_sheet;
    uint8_t delimiter;
    struct table table;
    struct pass_column *columns;
    size_t least_width; /* that reaches every declared column */
    bool may_be_plain;  /* a row cannot pass for the header, and every column has a `plain` */
    size_t label;       /* the column in which a total would be named */

    struct rows_writer rows;
    struct clean clean; /* its `out` is NULL if none is wanted */

    struct tally tallies[ROW_KIND_COUNT];
    uint64_t data_rows;
    struct flaw flaw;
    bool after_gap;
    struct record held; /* a totals row if no data follows; its `line` is 0 if there is none */
    struct arena held_arena;
};

#define AUTO_PASS AUTO(pass_free)
void pass_free(struct pass *pass);

/* `*pass` starts zeroed but for its first four members. `readings` has the open ones of each
 * field. `csv` may be NULL. */
MUST_USE bool pass_begin(struct pass *pass, const unsigned *readings, struct writer *rows,
                         struct writer *csv, struct error *err);
record_fn pass_add;
/* Call it if the export was read to its end. */
void pass_end(struct pass *pass);

/* Updates `readings`, and says whether this pass used one that has since been ruled out. */
bool pass_is_stale(const struct pass *pass, unsigned *readings);

/* Adds the findings and notices. */
MUST_USE bool pass_explain(struct pass *pass, const struct findings *findings, struct error *err);
