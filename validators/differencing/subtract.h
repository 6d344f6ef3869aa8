/* subtract.h: finding the subtractions of shown groups that leave too few contributors.
 *
 * It tries one group less another, and a group less the groups inside it: first those of one table,
 * then with whatever else fits. It solves no equations, so a longer chain can escape it. */
#pragma once

#include "validators/differencing/shown.h"

/* A subtraction that a new group takes part in, and that leaves some row but fewer contributors
 * than either table allows. */
struct disclosure {
    size_t whole, part; /* groups; of several parts, a new one if `whole` is not */
    size_t part_count;
    uint64_t contributors, minimum;
};

typedef bool disclosure_fn(void *context, const struct disclosure *found, struct error *err);

/* A group that every recipient was sent before, with the same rows, is not new. */
MUST_USE bool subtract_groups(const struct shown *shown, disclosure_fn *report, void *context,
                              struct error *err);
