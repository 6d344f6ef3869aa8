/* render.h: what a release would deliver: reports made from the checked rows, and the files that
 * the policy lets out as they are. */
#pragma once

#include "inspection/inspect.h"

/* Fills `out->files`, and adds the check "render" to the verdict. */
MUST_USE bool render_deliverables(const struct inspector *inspector,
                                  const struct inspection_order *order, struct inspection *out,
                                  struct error *err);
