/* currency.h: the signs and codes of currencies, and keeping two of them out of one sum. */
#pragma once

#include "common/wire/rows.h"
#include "validators/table/findings.h"

/* Takes a sign or an ISO 4217 code from the start of `*text`, or from its end. */
MUST_USE bool currency_strip(struct slice *text, bool at_end, struct currency *out);
bool currency_is_code(struct slice text);

/* Those of one column. Several are allowed only if another field says which each row has. It
 * starts zeroed. */
struct currencies {
    struct currency first;
    struct tally others;
    bool is_unsaid; /* in some row */
    json_t *signs;  /* {the codes in a row's other fields: the sign that goes with them} */
};

void currencies_free(struct currencies *currencies);

/* `row` has `width` cells, one of which is an amount in `currency`. */
void currencies_add(struct currencies *currencies, struct currency currency, const struct cell *row,
                    size_t width, uint64_t line, struct slice sample);
