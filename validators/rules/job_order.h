/* job_order.h: takes the order of its rows away from the job.
 *
 * A query's result keeps the order in which it met the rows, and LIMIT, rowid and group_concat
 * show it too. So a query meets a job's rows sorted by their values. */
#pragma once

#include "validators/rules/evidence.h"

/* For each of the policy's `tables` that the job wrote. It needs the evidence's `spare`. */
MUST_USE bool job_order_forget(struct evidence *evidence, struct error *err);
