/* blobs.h: which blobs something still refers to. Equal bytes are one blob, whoever stored them, so
 * a column that names a blob must be listed in blobs.c. */
#pragma once

#include "store/db.h"

MUST_USE bool blob_is_needed(struct db *db, const char *digest, bool *out, struct error *err);

/* [{digest}]: at most `limit` that sort after `after`, in order. Start from "". */
MUST_USE bool blobs_needed(struct db *db, const char *after, int64_t limit, json_t **out,
                           struct error *err);
