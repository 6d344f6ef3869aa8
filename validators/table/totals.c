#include "validators/table/totals.h"

#include <math.h>

#include "common/base/scan.h"
#include "validators/table/heading.h"
#include "validators/table/number.h"

static const char *const words[] = {
    "total", "totals", "grand total",   "subtotal",    "sum",
    "summe", "gesamt", "totaal",        "totale",      "totalt",
    "summa", "suma",   "total général", "gesamtsumme", "totaux",
    "итого", "合計",   "合计",          "总计",        NULL,
};

enum label totals_label_slowly(struct slice text)
{
    struct slice rest = text, first = scan_while(&rest, is_letter);

    if (!is_digit(text.ptr[text.len - 1]) && heading_matches_any(text, words))
        return LABEL_TOTAL;
    return (scan_byte(&rest, ' ') || scan_byte(&rest, ':')) &&
                   (heading_matches_any(first, words) || heading_matches(first, "grand"))
               ? LABEL_LIKE_TOTAL
               : LABEL_NONE;
}

void sum_add_text(struct sum *sum, struct slice number)
{
    double value = number_approximate(number);

    sum->approximate += value;
    sum->size += fabs(value);
}

/* With no scale there is no smallest unit, and whoever wrote the total added in floating point. */
bool sum_equals(const struct sum *sum, const struct cell *cell)
{
    if (cell->kind == CELL_INTEGER)
        return sum->exact == cell->integer;
    return fabs(sum->approximate - number_approximate(cell->text)) <= sum->size * 1e-12;
}
