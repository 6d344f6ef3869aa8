/* sums.h: the running sums of an export's amounts, and the places where a subtotal could start. */
#pragma once

#include "common/wire/rows.h"

enum { SUMS_MAX_COLUMNS = 8, SUMS_MAX_STARTS = 256 };

struct sum {
    __int128_t exact;         /* of cells with a scale */
    double approximate, size; /* of those without, and of their magnitudes */
};

/* The sums at one point of the table. Rows that may be totals themselves are kept apart. */
struct subtotal {
    uint64_t rows;
    struct sum data[SUMS_MAX_COLUMNS], doubted[SUMS_MAX_COLUMNS];
};

/* Set the columns, and leave the rest zeroed. */
struct sums {
    size_t columns[SUMS_MAX_COLUMNS], count; /* positions in a row */
    struct subtotal now, first;              /* `first` is of the first row alone */
    struct subtotal starts[SUMS_MAX_STARTS]; /* the first is the top of the table */
    size_t latest;
    bool has_doubted;
};

void sum_add_text(struct sum *sum, struct slice number);

static inline void sums_add(struct sums *sums, const struct cell *row, bool is_doubted)
{
    struct sum *to = is_doubted ? sums->now.doubted : sums->now.data;

    sums->now.rows++;
    sums->has_doubted |= is_doubted;
    for (size_t i = 0; i < sums->count; i++) {
        const struct cell *cell = &row[sums->columns[i]];

        if (cell->kind == CELL_INTEGER)
            to[i].exact += cell->integer;
        else if (cell->kind == CELL_TEXT)
            sum_add_text(&to[i], cell->text);
    }
    if (sums->now.rows == 1)
        sums->first = sums->now;
}

/* The short way, where no row is doubted. It declines a row with an amount that has no scale, or
 * that is the sum from the top or from the latest start. */
static inline bool sums_add_unless_sum(struct sums *sums, const struct cell *row, bool all_integers)
{
    struct sum *now = sums->now.data;
    const struct sum *start = sums->starts[sums->latest].data;
    size_t count = sums->count;

    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &row[sums->columns[i]];
        uint64_t rest = (uint64_t)now[i].exact - (uint64_t)cell->integer;

        if (all_integers || cell->kind == CELL_INTEGER
                ? rest == 0 || rest == (uint64_t)start[i].exact
                : cell->kind == CELL_TEXT)
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (all_integers || row[sums->columns[i]].kind == CELL_INTEGER)
            now[i].exact += row[sums->columns[i]].integer;
    sums->now.rows++;
    return true;
}

enum closeness {
    SUM_APART,
    SUM_NEAR,   /* but for its sign, or for rounding */
    SUM_PARTLY, /* in some of the row's amounts */
    SUM_EQUAL,
};

struct sum_match {
    enum closeness closeness;
    size_t start;
    uint64_t rows;
    bool omits_doubted;
};

/* How many rows follow the first, if it is their sum; else 0. */
uint64_t sums_below_first(const struct sums *sums);

/* The closest match from the top or the latest start, or with `everywhere` from any start. */
struct sum_match sums_match(const struct sums *sums, const struct cell *row, bool everywhere);

/* The next row may be the first of a group. */
void sums_start(struct sums *sums);
/* The same after a total, which ends every group that began within it. */
void sums_close(struct sums *sums, struct sum_match total);
