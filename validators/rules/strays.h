/* strays.h: rows whose key is in no input, and the usual accidents that make them.
 *
 * A stray is always a fault. Finding the key that it was meant to be only improves the message. */
#pragma once

#include "validators/rules/listing.h"

MUST_USE bool strays_init(struct keymap *strays, struct error *err);
MUST_USE bool strays_add(struct keymap *strays, const struct listing *listing,
                         const struct row *row, struct error *err);

/* Makes a finding for each cause. A key that a stray was meant to be is marked as listed, so that
 * one accident is not reported a second time as a row left out. */
MUST_USE bool strays_report(const struct keymap *strays, const struct listing *listing,
                            struct error *err);
