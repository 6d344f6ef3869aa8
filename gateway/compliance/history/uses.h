/* uses.h: what has been done with an input or a policy, for its owner. */
#pragma once

#include "state/store/page.h"
#include "state/users/principal.h"

/* A page of the jobs that worked on an input: [{id, created_at, requester, policy_name,
 * policy_version}]. Those whose records the caller may read also have their "status", and the
 * "recipients" who got a link. */
MUST_USE bool uses_of_input(struct db *db, const struct principal *caller, const char *input,
                            struct page *page, json_t **out, struct error *err);

/* catalog_list_versions, each with what keeps it "is_in_force", unless it is recalled: it
 * "is_newest", some "profiles" name it, or it has "open_tasks". */
MUST_USE bool uses_of_policy(struct db *db, const char *tenant, const char *name, json_t **out,
                             struct error *err);
