/* lineage.h: all that was made from one export, and who had a hand in each. */
#pragma once

#include "state/store/page.h"
#include "state/users/principal.h"

/* Each is a list of names. */
#define LINEAGE_ACTS "approved_by", "refused_by", "viewed_by", "downloaded_by"

/* {id, name, digest, classification, uploader, created_at, and LINEAGE_ACTS of the export itself}.
 * One that the caller is not cleared for is ERROR_NOT_FOUND. */
MUST_USE bool lineage_open(struct db *db, const struct principal *caller, const char *id,
                           json_t **out, struct error *err);

/* A page of the jobs on those bytes, whoever uploaded them, and of the tasks that had no job:
 * [{id, job, attempt, created_at, ordered_by, policy, status, title, and LINEAGE_ACTS}]. One above
 * the caller's clearance is `withheld`: it has no title and no votes, and is left out if it would
 * show that another upload has the same bytes. One that `is_sealed` hides others' votes. */
MUST_USE bool lineage_list(struct db *db, const struct principal *caller, const json_t *export,
                           struct page *page, json_t **out, struct error *err);
