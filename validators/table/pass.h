/* pass.h: one reading of the rows of an export, sheet by sheet, from each header to its end.
 *
 * Every row becomes data, a fault, or a skipped row that is counted. A pass says nothing until it
 * is asked to, since its conventions may prove wrong and another take its place. */
#pragma once

#include "validators/table/clean.h"
#include "validators/table/currency.h"
#include "validators/table/inference.h"
#include "validators/table/row_set.h"
#include "validators/table/table.h"
#include "validators/table/totals.h"

/* The rows that are neither plain data nor totals. */
enum row_kind {
    ROW_TITLE,
    ROW_BLANK,
    ROW_RULED,
    ROW_NAMED,
    ROW_UNDECLARED_ONLY,
    ROW_HEADER_AGAIN,
    ROW_FOOTNOTE,
    ROW_KEPT,
    ROW_MERGED,
    ROW_SHORT,
    ROW_PADDED,
    /* The rest are faults. The first three may be rows that are no data. */
    ROW_NO_KEY,
    ROW_CUT,
    ROW_STRAY_NOTE,
    ROW_LONG,
    ROW_SHIFTED,
    ROW_KIND_COUNT,
};

/* How a value is read on the short way through a row. */
enum plain { PLAIN_NEVER, PLAIN_TEXT, PLAIN_NUMBER, PLAIN_DATE };

struct pass_column {
    struct inference inference;
    size_t position;
    bool is_key, is_amount;
    enum plain plain;
    unsigned scale;
    struct currencies currencies; /* of every sheet */

    /* In the present row. */
    struct slice text; /* a NULL `ptr` if it is missing */
    struct cell_note note;
    enum cause cause;
};

/* What starts afresh with each sheet. */
struct pass_sheet {
    const struct header *header;
    size_t least_width; /* that reaches every declared column */
    bool after_gap, has_plain_rows;
    struct flaw flaw;
    uint64_t data_rows;
    struct row_list lists[ROW_KIND_COUNT];
    struct totals totals;
};

struct pass {
    const struct input *input;
    struct table table;
    struct pass_column *columns;
    bool may_be_plain; /* a row cannot pass for the header, and every column has a `plain` */
    bool names_rows;   /* the input has skipRows or keepRows */
    struct pass_sheet *sheet;

    struct rows_writer rows;
    struct clean clean; /* its `out` is NULL if none is wanted */
};

#define AUTO_PASS AUTO(pass_free)
void pass_free(struct pass *pass);

/* `*pass` starts zeroed but for its input. `csv` may be NULL. */
MUST_USE bool pass_begin(struct pass *pass, const struct header *first, struct writer *rows,
                         struct writer *csv, struct error *err);

/* `readings` has the open ones of each field. */
MUST_USE bool pass_begin_sheet(struct pass *pass, const struct header *header,
                               const unsigned *readings, struct error *err);
record_fn pass_add;

/* After a sheet's last row: updates `readings`, and says whether the sheet was read with one that
 * has since been ruled out. */
bool pass_is_stale(struct pass *pass, unsigned *readings);

/* Adds the findings and notices of the present sheet. */
MUST_USE bool pass_explain(struct pass *pass, const struct findings *findings, struct error *err);
