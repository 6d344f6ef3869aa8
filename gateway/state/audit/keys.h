/* keys.h: the keys that sign receipts (P-256) and checkpoints (Ed25519).
 *
 * They are files, STATE/keys/1.pem, 2.pem and so on, never rows: whoever can only write to the
 * database cannot sign. Each file is a generation, with one key of each kind, and only the newest
 * keeps its private halves. They are read afresh for each use, so a rotation reaches every node
 * that shares the folder. */
#pragma once

#include "common/crypto/signature.h"
#include "state/store/db.h"

enum { KEYRING_MAX = 1024 };

/* Oldest first. It starts zeroed. */
struct keyring {
    struct key keys[KEYRING_MAX];
    size_t count;
};

#define AUTO_KEYRING AUTO(keyring_free)
void keyring_free(struct keyring *ring);

/* Every generation in a state folder. There is at least one key of each kind. */
MUST_USE bool keyring_load(const char *state, struct keyring *out, struct error *err);
/* Text with no key in it, or with a block that is not one, is ERROR_INVALID. */
MUST_USE bool keyring_add_pem(struct keyring *ring, struct slice pem, struct error *err);

/* NULL if there is none. */
const struct key *keyring_newest(const struct keyring *ring, enum key_kind kind);
MUST_USE bool keyring_write_public(const struct keyring *ring, struct buffer *out,
                                   struct error *err);

/* Both need a transaction, which keeps other nodes out, and record the change in every log. */

/* Makes the first generation, unless there is one. Fails if the newest on record is missing. */
MUST_USE bool keys_prepare(struct db *db, const char *state, struct error *err);
/* `*out` is {generation, receipt_key, log_key}, with the new keys' fingerprints. */
MUST_USE bool keys_rotate(struct db *db, const char *state, const char *actor, json_t **out,
                          struct error *err);
