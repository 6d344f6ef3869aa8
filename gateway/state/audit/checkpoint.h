/* checkpoint.h: signed tree heads and proofs as text: C2SP's tlog-checkpoint, signed-note and
 * tlog-proof. What is read may come from anyone. Text that does not hold is ERROR_CONFLICT. */
#pragma once

#include "state/audit/keys.h"
#include "state/audit/merkle.h"

#define CHECKPOINT_MAX_BYTES (64 * KIB)
#define PROOF_HEADER "c2sp.org/tlog-proof@v1"

/* "lazaret/INSTALLATION/TENANT". It is also the name under which the log's keys sign. */
struct origin {
    char text[128];
};

struct checkpoint {
    struct origin origin;
    struct tree_head head;
};

/* The installation is named after its first key, so `ring` must be the gateway's own. */
MUST_USE bool origin_of(const struct keyring *ring, const char *log, struct origin *out,
                        struct error *err);
bool origin_is_of(const struct origin *origin, const char *log);

/* `ring` must hold the signer's newest key. */
MUST_USE bool checkpoint_sign(const struct checkpoint *checkpoint, struct helper *signer,
                              const struct keyring *ring, struct buffer *out, struct error *err);
/* Succeeds only if one of the ring's keys signed it. Other signatures, such as a witness's, are
 * passed over. */
MUST_USE bool checkpoint_open(struct slice note, const struct keyring *ring, struct checkpoint *out,
                              struct error *err);

/* Each log key on a line, as NAME+ID+KEY: the form that verifiers of signed notes take. */
MUST_USE bool checkpoint_write_verifiers(const struct keyring *ring, const struct origin *origin,
                                         struct buffer *out, struct error *err);

/* A proof carries its leaf as its extra data. */
void proof_write(struct slice leaf, uint64_t index, const struct hashes *path, struct slice note,
                 struct buffer *out);

struct inclusion {
    struct checkpoint checkpoint;
    uint64_t index;
    json_t *leaf; /* the caller releases it, whatever the result */
};

/* Succeeds only if the leaf is in a tree whose checkpoint opens. */
MUST_USE bool proof_open(struct slice text, const struct keyring *ring, struct inclusion *out,
                         struct error *err);

/* One hash in base64. */
void hash_write(const struct digest *hash, struct buffer *out);
MUST_USE bool hash_read(struct slice text, struct digest *out);
