/* free_bits.h: an upper bound on what the job's code could choose in the delivered bytes.
 *
 * Whether it is above zero follows from the policy alone, so neither the job nor a worker can talk
 * its way past an approver. */
#pragma once

#include "inspection/inspect.h"

/* Gives the verdict `free_bits` and `freedom`. `measured` is the rules worker's `chosen_bits`;
 * a table that it leaves out counts with its whole size. */
MUST_USE bool free_bits_count(const struct inspection_order *order, const json_t *measured,
                              struct verdict *verdict, struct error *err);
