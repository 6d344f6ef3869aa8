/* totals.h: telling the totals, subtotals and balances of an export from its data.
 *
 * A row is judged by arithmetic, whether it is the sum of rows beside it, and by shape, whether it
 * leaves blank what the other rows fill. It is skipped only if both say so. If one does, it is in
 * doubt, and a doubt that still stands after the last row stops the reading. */
#pragma once

#include "validators/table/findings.h"
#include "validators/table/label.h"
#include "validators/table/sums.h"

enum { TOTALS_MAX_DOUBTS = 500, TOTALS_SEEN_BITS = 4096 };

enum doubt_reason {
    DOUBT_NONE,
    DOUBT_SUM_ABOVE,
    DOUBT_SUM_BELOW,
    DOUBT_NAME,
    DOUBT_BALANCE,
    DOUBT_SHAPE,
    DOUBT_REASONS
};

struct doubt {
    enum doubt_reason reason;
    uint64_t line;
    uint64_t blanks; /* it falls once rows of data have left these columns blank too; 0 if firm */
    uint64_t is_total_after; /* it is a total if just so many rows are data in the end; or 0 */
};

/* What a row has beside its amounts. A mask has a bit for each of the first 64 columns. */
struct shape {
    uint64_t filled;
    size_t labels, words; /* cells that are filled, and those of them with letters and no digit */
    enum label label;
    bool leads_with_total, is_unfamiliar;
    bool has_prose; /* a cell of words, as against a code or a date */
};

/* A row that the caller has read. */
struct totals_row {
    const struct record *record;
    const struct cell *cells; /* missing where they could not be read */
    uint64_t unreadable;      /* a mask */
    bool is_nameless;         /* no field but its amounts has a value */
    bool lacks_key;
};

/* Set the first two members, `filter` and the columns of `sums`, and leave the rest zeroed. */
struct totals {
    uint64_t amounts; /* a mask */
    size_t width;     /* of the header */
    struct sums sums;
    bool
        is_calm; /* a row that is filled and is no sum needs only sums_add, unless it is the last */

    uint64_t usually_blank;               /* in some row of data after the first */
    uint64_t seen[TOTALS_SEEN_BITS / 64]; /* hashes of the words of the first rows */
    struct label_filter filter;
    bool has_totals, has_prose;
    bool in_series; /* a row that was kept has equalled the sum above it */

    struct shape first;
    uint64_t first_line; /* 0 if it is beyond doubt */

    struct doubt doubts[TOTALS_MAX_DOUBTS], if_last;
    size_t doubt_count;
    uint64_t if_last_rows;       /* the rows of data, up to that of `if_last` */
    struct tally skipped, named; /* `named` are like totals in nothing else, and were kept */
};

/* Whether the row is to be taken as data, which it may be while in doubt. */
bool totals_judge(struct totals *totals, const struct totals_row *row);
/* Adds a row that a person has said is data. */
void totals_keep(struct totals *totals, const struct cell *cells);
/* A row that is no data has come, so the next may begin a group. */
void totals_gap(struct totals *totals);

/* After the last row: adds the notices, and a finding for each kind of doubt. With `is_partial`,
 * some rows could not be read, so a sum that differs proves nothing. */
void totals_explain(struct totals *totals, bool is_partial, const struct findings *findings);
