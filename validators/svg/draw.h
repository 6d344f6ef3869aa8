/* draw.h: the `svg` worker's one operation, `pixels`: a hostile SVG image, drawn for an approver.
 */
#pragma once

#include "common/confine/worker.h"

MUST_USE bool svg_prepare(void **state, struct error *err);
operation_fn svg_draw;
