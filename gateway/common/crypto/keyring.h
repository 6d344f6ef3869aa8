/* keyring.h: every key that an installation has had, in the order in which they were made. */
#pragma once

#include "common/crypto/signature.h"

enum { KEYRING_MAX = 1024 };
#define KEYRING_PEM_BYTES MIB

/* Oldest first. It starts zeroed. */
struct keyring {
    struct key keys[KEYRING_MAX];
    size_t count;
};

#define AUTO_KEYRING AUTO(keyring_free)
void keyring_free(struct keyring *ring);

/* Text with no key in it, or with a block that is not one, is ERROR_INVALID. */
MUST_USE bool keyring_add_pem(struct keyring *ring, struct slice pem, struct error *err);

/* NULL if there is none. */
const struct key *keyring_newest(const struct keyring *ring, enum key_kind kind);
MUST_USE bool keyring_write_public(const struct keyring *ring, struct buffer *out,
                                   struct error *err);

/* "lazaret/INSTALLATION/", with which its logs' names start. It is named after its first key. */
struct origin_prefix {
    char text[32];
};

MUST_USE bool keyring_origin_prefix(const struct keyring *ring, struct origin_prefix *out,
                                    struct error *err);
