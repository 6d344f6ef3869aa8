/* keys.h: the keys that sign receipts (P-256) and checkpoints (Ed25519), through the signer.
 *
 * They are files in STATE/keys, never rows: whoever can only write to the database cannot sign.
 * Only the signer (gateway/helpers/signer) opens them. It is started at its first use, and again if
 * it has died. Everything here is safe to call from any thread. */
#pragma once

#include "common/crypto/keyring.h"
#include "common/spawn/helper.h"
#include "state/store/db.h"

/* The public halves of every generation. There is at least one key of each kind. */
MUST_USE bool keyring_load(struct helper *signer, struct keyring *out, struct error *err);

/* Appends the signature of the newest key of this kind: over a statement in its DSSE encoding, or
 * over the body of a checkpoint. Text of any other form is ERROR_CONFLICT. */
MUST_USE bool keys_sign(struct helper *signer, enum key_kind kind, struct slice text,
                        struct buffer *out, struct error *err);

/* For `doctor`: has a signer whose folder holds no key make some, and sign with them. */
MUST_USE bool keys_try(struct helper *signer, struct error *err);

/* Both need a transaction, which keeps other nodes out, and record the change in every log. */

/* Makes the first generation, unless there is one. Fails if the newest on record is missing. */
MUST_USE bool keys_prepare(struct db *db, struct helper *signer, struct error *err);
/* For a signer that has not been used yet, and that no restarter starts. `*out` is {generation,
 * receipt_key, log_key}, with the new keys' fingerprints. */
MUST_USE bool keys_rotate(struct db *db, struct helper *signer, const char *actor, json_t **out,
                          struct error *err);
