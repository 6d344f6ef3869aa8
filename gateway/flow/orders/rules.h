/* rules.h: the profile and the policy that an order gets. */
#pragma once

#include "flow/tasks/task.h"

/* From the order's `profile` and `policy`, for a task that has its tenant. It also sets the
 * classification, as far as those two do. */
MUST_USE bool task_choose_rules(struct db *db, const json_t *order, struct task *task,
                                struct error *err);
