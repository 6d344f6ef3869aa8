/* card.h: payment card numbers: an issuer's prefix and length, and the Luhn digit. */
#pragma once

#include "validators/sensitive/hit.h"

enum { CARD_MIN_DIGITS = 13 };

void card_search(struct slice text, const struct sink *sink);
