/* rejections.h: which of a policy's checks reject most, over its latest inspected jobs. It gives
 * names that the owner chose and counts, and nothing that a job wrote. */
#pragma once

#include "state/store/db.h"

enum { REJECTIONS_MAX_JOBS = 1000 };

/* {jobs, rejected, rules: [{name, rejects, holds, percent}]}, most rejections first. A `version` of
 * zero counts all versions. */
MUST_USE bool rejections_count(struct db *db, const char *tenant, const char *policy,
                               int64_t version, json_t **out, struct error *err);
