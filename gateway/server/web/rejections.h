/* rejections.h: which of a policy's checks reject most, over its latest jobs. It gives
 * names that the owner chose and counts, and nothing that a job wrote. */
#pragma once

#include "state/store/db.h"

enum { REJECTIONS_MAX_JOBS = 1000 };

/* {jobs, failures, statuses: [{status, count}], rules: [{name, rejects, holds, percent}]}, most
 * rejections first. A failure is a job that was rejected, refused or failed. A `version` of zero
 * counts all versions. */
MUST_USE bool rejections_count(struct db *db, const char *tenant, const char *policy,
                               int64_t version, json_t **out, struct error *err);
