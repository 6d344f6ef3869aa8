/* differencing.h: the check that no two tables of totals, taken together, give away a group that
 * neither may show. It can only hold a release. */
#pragma once

#include "common/wire/differencing.h"
#include "inspection/inspect.h"

bool policy_has_totals(const struct policy *policy);

/* Adds the check to the verdict, with `compared_with`: the earlier jobs that its findings name.
 * With `order->sent`, it also leaves this job's
 * own record in `out->groups`. */
MUST_USE bool differencing_check(const struct inspector *inspector,
                                 const struct inspection_order *order, struct inspection *out,
                                 struct error *err);
