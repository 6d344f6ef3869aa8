/* compared.h: the earlier totals that a held job's were set against, for its approver to see. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* Adds `compared_with` to what approval_show gave, while the job is held: [{job, problem, tables:
 * [{title, columns, rows, total}]}]. `problem` says why there are no tables, or is null. Each
 * viewing is audited under the earlier job. */
MUST_USE bool compared_add(struct gateway *gateway, const struct principal *caller, json_t *view,
                           struct error *err);
