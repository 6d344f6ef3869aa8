/* blobs.h: which blobs something still refers to. Equal bytes are one blob, whoever stored them, so
 * a column that names a blob must be listed in blobs.c. */
#pragma once

#include "state/store/db.h"

/* Removes the blob, unless something still refers to it. */
MUST_USE bool blob_let_go(struct db *db, const char *digest, struct error *err);

/* [{digest}]: at most `limit` that sort after `after`, in order. Start from "". */
MUST_USE bool blobs_needed(struct db *db, const char *after, int64_t limit, json_t **out,
                           struct error *err);
