/* walk.h: going through every blob. Private to this folder. */
#pragma once

#include "state/store/driver.h"

/* `row` is {digest, size, chunks, generation}. */
typedef bool blob_visit_fn(void *context, const json_t *row, const struct digest *digest,
                           struct error *err);

MUST_USE bool blobs_walk(struct db *db, blob_visit_fn *visit, void *context, struct error *err);

/* Whether a row names this very object now. */
MUST_USE bool object_is_named(struct db *db, const struct digest *digest, int64_t generation,
                              bool *out, struct error *err);

/* Whether a fault in reading a blob is that blob's own, and not an outage. */
static inline bool is_damage(const struct error *err)
{
    return err->kind != ERROR_UNAVAILABLE;
}
