/* refusals.h: what was refused before a held job, so that asking again does not find an approver
 * who knows nothing of it. */
#pragma once

#include "flow/approvals/case.h"

/* Adds "refusals": [{job, attempt, is_same_task, approver, reason, created_at}], newest first. They
 * are of this task, and of those in which its requester asked the same of the same bytes, as far as
 * the caller could have judged them. If the newest still has its details, it also adds "changes":
 * {job, plan, code, files: [{name, change}]}, with the two texts as lines_compare gives them. */
MUST_USE bool refusals_add(struct db *db, const struct principal *caller,
                           const struct approval_case *found, json_t *view, struct error *err);
