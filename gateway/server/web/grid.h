/* grid.h: a job's checked rows on a page: its document, and one page of one table.
 *
 * The render worker reads, sorts, filters and compares the rows, so the gateway parses none of
 * them. What it answers is only ever escaped and shown. Callers settle who may see it. */
#pragma once

#include "flow/releases/inbox.h"
#include "server/http/exchange.h"

/* Adds `grid` to `values`, for grid.html, as the address asks: see grid_view.h. Adds nothing if the
 * job has no rendered report. With `earlier`, which may be NULL, the rows are those that differ
 * from that report's. It is ERROR_BUSY if other pages keep every worker for too long. */
MUST_USE bool grid_add(struct exchange *exchange, const struct task *task, const struct job *job,
                       const struct received *earlier, json_t *values, struct error *err);
