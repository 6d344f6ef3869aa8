/* idempotency.h: making a repeated submit give the job that the first one made.
 *
 * A key belongs to one task, and lasts as long. The agent chose it, so only its digest is kept. */
#pragma once

#include "common/crypto/digest.h"
#include "common/crypto/random.h"
#include "state/store/db.h"

/* Zeroed, it stands for a submit with no key: nothing is found, and nothing recorded. */
struct idempotency {
    struct digest_text key, source;
};

/* `header` is the value of Idempotency-Key, or NULL. */
MUST_USE bool idempotency_read(const char *header, const json_t *source, struct idempotency *out,
                               struct error *err);

/* Leaves `*job` empty if the key is new. A key that came with another source is ERROR_BAD_INPUT. */
MUST_USE bool idempotency_find(struct db *db, const char *task, const struct idempotency *key,
                               struct id *job, struct error *err);
MUST_USE bool idempotency_record(struct db *db, const char *task, const struct idempotency *key,
                                 const char *job, struct error *err);
