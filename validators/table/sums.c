#include "validators/table/sums.h"

#include <math.h>

#include "validators/table/number.h"

enum { ROUNDING = 2 }; /* in the smallest unit */

void sum_add_text(struct sum *sum, struct slice number)
{
    double value = number_approximate(number);

    sum->approximate += value;
    sum->size += fabs(value);
}

static struct sum since(const struct sums *sums, const struct subtotal *start, size_t i,
                        bool with_doubted)
{
    const struct subtotal *now = &sums->now;
    struct sum sum = {now->data[i].exact - start->data[i].exact,
                      now->data[i].approximate - start->data[i].approximate,
                      now->data[i].size + now->doubted[i].size};

    if (with_doubted) {
        sum.exact += now->doubted[i].exact - start->doubted[i].exact;
        sum.approximate += now->doubted[i].approximate - start->doubted[i].approximate;
    }
    return sum;
}

/* With no scale there is no smallest unit, and whoever wrote the total added in floating point. */
static enum closeness compare(struct sum sum, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT) {
        double value = number_approximate(cell->text), noise = sum.size * 1e-12;

        if (fabs(sum.approximate - value) <= noise)
            return SUM_EQUAL;
        return fabs(sum.approximate + value) <= noise ? SUM_NEAR : SUM_APART;
    }
    __int128_t gap = sum.exact - cell->integer;

    if (gap == 0)
        return SUM_EQUAL;
    return (gap >= -ROUNDING && gap <= ROUNDING) || sum.exact + cell->integer == 0 ? SUM_NEAR
                                                                                   : SUM_APART;
}

static enum closeness compare_row(const struct sums *sums, const struct subtotal *start,
                                  const struct cell *row, bool with_doubted)
{
    enum closeness best = SUM_APART;
    size_t compared = 0, equal = 0;

    for (size_t i = 0; i < sums->count; i++) {
        const struct cell *cell = &row[sums->columns[i]];

        if (cell->kind == CELL_MISSING)
            continue;
        enum closeness found = compare(since(sums, start, i, with_doubted), cell);
        bool is_zero = cell->kind == CELL_TEXT ? slice_is(cell->text, "0") : !cell->integer;

        compared++;
        equal += found == SUM_EQUAL;
        if (!is_zero && found > best)
            best = found;
    }
    if (compared && equal == compared)
        return SUM_EQUAL;
    return best == SUM_EQUAL ? SUM_PARTLY : best;
}

static struct sum_match compare_from(const struct sums *sums, const struct subtotal *start,
                                     const struct cell *row)
{
    struct sum_match match = {.rows = sums->now.rows - start->rows};

    if (!match.rows)
        return match;
    enum closeness without = compare_row(sums, start, row, false);

    match.closeness = sums->has_doubted ? compare_row(sums, start, row, true) : without;
    match.omits_doubted = without > match.closeness;
    if (match.omits_doubted)
        match.closeness = without;
    return match;
}

struct sum_match sums_match(const struct sums *sums, const struct cell *row, bool everywhere)
{
    struct sum_match best = {0};

    for (size_t at = sums->latest;; at = everywhere ? at - 1 : 0) {
        struct sum_match match = compare_from(sums, &sums->starts[at], row);

        match.start = at;
        if (match.closeness > best.closeness)
            best = match;
        if (at == 0 || best.closeness == SUM_EQUAL)
            return best;
    }
}

uint64_t sums_below_first(const struct sums *sums)
{
    size_t equal = 0;

    for (size_t i = 0; i < sums->count; i++) {
        struct sum first = sums->first.data[i], rest = since(sums, &sums->first, i, false);

        if (!first.exact && first.size <= 0)
            continue;
        if (first.exact != rest.exact ||
            fabs(first.approximate - rest.approximate) > rest.size * 1e-12)
            return 0;
        equal++;
    }
    return equal ? sums->now.rows - 1 : 0;
}

/* Once the list is full, the latest start takes the place of the one before. */
void sums_start(struct sums *sums)
{
    if (sums->starts[sums->latest].rows == sums->now.rows)
        return;
    sums->latest += sums->latest + 1 < SUMS_MAX_STARTS;
    sums->starts[sums->latest] = sums->now;
}

void sums_close(struct sums *sums, struct sum_match total)
{
    sums->latest = total.start;
    sums_start(sums);
}
