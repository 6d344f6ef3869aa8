/* included.h: the job's notes and pictures that a report's text includes.
 *
 * They join the checked rows, so that a report can be drawn again from that one file. A picture
 * gets there as a PNG that the renderer made from bare pixels, which another worker decoded. */
#pragma once

#include "inspection/inspect.h"

/* Appends them to the pack `tables`. A picture that is too large is a finding in `reply`. */
MUST_USE bool included_add(const struct inspector *inspector, const struct inspection_order *order,
                           int tables, struct reply *reply, struct error *err);
