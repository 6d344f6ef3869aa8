/* grid.h: a job's checked rows on a page: the summary, and one page of one table.
 *
 * The render worker reads, sorts and filters the rows, so the gateway parses none of them. What it
 * answers is only ever escaped and shown. Callers settle who may see it. */
#pragma once

#include "flow/tasks/task.h"
#include "server/http/exchange.h"

/* Adds `grid` to `values`, for grid.html, as the URL's table, sort, order, q and page ask. Adds
 * nothing if `job`, a row with tables_blob and verdict, has no rendered report. */
MUST_USE bool grid_add(struct exchange *exchange, const struct task *task, const json_t *job,
                       json_t *values, struct error *err);
