/* totals.h: telling the totals row of an export from its data. */
#pragma once

#include "validators/table/column.h"

enum label {
    LABEL_NONE,
    LABEL_LIKE_TOTAL, /* "Total for March", but also a supplier called "Total Energies" */
    LABEL_TOTAL,      /* nothing but a word for a total */
};

enum label totals_label_slowly(struct slice text);

static inline enum label totals_label(struct slice text)
{
    uint8_t first = text.len ? text.ptr[0] | 0x20 : '0';

    return first == 't' || first == 's' || first == 'g' || first == '*' || first >= 0x80
               ? totals_label_slowly(text)
               : LABEL_NONE;
}

/* Of one numeric column. It starts zeroed. */
struct sum {
    __int128_t exact;         /* of cells with a scale */
    double approximate, size; /* of those without, and of their magnitudes */
};

void sum_add_text(struct sum *sum, struct slice number);

static inline void sum_add(struct sum *sum, const struct cell *cell)
{
    if (cell->kind == CELL_INTEGER)
        sum->exact += cell->integer;
    else if (cell->kind == CELL_TEXT)
        sum_add_text(sum, cell->text);
}

bool sum_equals(const struct sum *sum, const struct cell *cell);
