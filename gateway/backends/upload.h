/* upload.h: archives that agents send with a job, from their arrival until a job has them. */
#pragma once

#include "state/store/blob.h"

/* In the transaction that records the blob. `ref` is what the job's pull names. */
MUST_USE bool upload_add(struct db *db, const char *ref, const char *task, const struct blob *blob,
                         struct error *err);
MUST_USE bool upload_assign(struct db *db, const char *ref, const char *job, struct error *err);
