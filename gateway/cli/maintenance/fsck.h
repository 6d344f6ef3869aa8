/* fsck.h: the blobs, the rows and the audit logs, checked against each other. None is trusted.
 *
 * It can run while the service does, and mends nothing. */
#pragma once

#include "state/node/gateway.h"

/* `*out` is {blobs, bytes, jobs, events, strays, pruned, problem_count, problems: [{kind, subject,
 * problem}]}. Strays that were written before `prune_before` are deleted, unless there is a
 * problem. False means that the check could not be finished. */
MUST_USE bool fsck_run(struct gateway *gateway, int64_t prune_before, json_t **out,
                       struct error *err);
