/* spellings.h: the other ways in which people write a protected amount or date. */
#pragma once

#include "validators/sensitive/values.h"

/* Each takes the value as typed rows give it: -5200.50, or 1990-01-05. */
MUST_USE bool spellings_add_amount(struct values *values, struct slice amount, const char *what,
                                   struct error *err);
MUST_USE bool spellings_add_date(struct values *values, struct slice date, const char *what,
                                 struct error *err);
