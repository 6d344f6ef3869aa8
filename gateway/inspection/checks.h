/* checks.h: which workers look at a frozen snapshot, with which files, and in what order. */
#pragma once

#include "inspection/inspect.h"

/* Runs every check that applies into `out->verdict`, and appends their names to `required`, a
 * buffer of `const char *`. Once tables are computed, `order->policy` is the one with their fields.
 */
MUST_USE bool run_checks(const struct inspector *inspector, struct inspection_order *order,
                         struct stagers *stagers, struct inspection *out, struct buffer *required,
                         struct error *err);
