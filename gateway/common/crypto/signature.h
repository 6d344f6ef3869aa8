/* signature.h: signing keys, and their PEM form. */
#pragma once

#include "common/crypto/digest.h"

enum key_kind {
    KEY_P256, /* ECDSA over SHA-256, with signatures in DER */
    KEY_ED25519,
};

/* It starts zeroed. It may be a key pair, or the public half alone. */
struct key {
    void *handle;
    enum key_kind kind;
};

#define AUTO_KEY AUTO(key_free)
void key_free(struct key *key);
MUST_USE bool key_generate(enum key_kind kind, struct key *out, struct error *err);

/* Takes the next PEM block, and any text before it, from `*pem`. With none left, `out->handle` is
 * NULL. A block that is no key of the two kinds is ERROR_INVALID. */
MUST_USE bool key_take_pem(struct slice *pem, struct key *out, struct error *err);
MUST_USE bool key_write_public(const struct key *key, struct buffer *out, struct error *err);
MUST_USE bool key_write_private(const struct key *key, struct buffer *out, struct error *err);

/* Of the public key in DER. */
MUST_USE bool key_fingerprint(const struct key *key, struct digest *out, struct error *err);
/* Appends the 32 bytes of an Ed25519 public key. */
MUST_USE bool key_write_raw(const struct key *key, struct buffer *out, struct error *err);

/* Appends the signature. */
MUST_USE bool key_sign(const struct key *key, struct slice message, struct buffer *out,
                       struct error *err);
MUST_USE bool key_verify(const struct key *key, struct slice message, struct slice signature);

/* Frees a buffer that held a private key, having overwritten it. */
void buffer_wipe(struct buffer *buffer);
