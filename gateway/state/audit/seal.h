/* seal.h: signing a log as it stands, and proving things against that signature.
 *
 * The database is not trusted with the past. A new checkpoint is signed only if the stored tree
 * still has the root of the last one, and each event since then hashes to what was stored. A log
 * that fails this is ERROR_CONFLICT. */
#pragma once

#include "state/audit/checkpoint.h"

/* One log, with the gateway's keys. Start from sealed_log_new. */
struct sealed_log {
    struct store *store;
    struct helper *signer;
    const char *name; /* borrowed: the tenant */
    struct keyring ring;
    struct checkpoint checkpoint; /* the newest; of size zero if there is none */
    struct buffer note;           /* the same, as it was signed */
};

#define AUTO_SEALED_LOG AUTO(sealed_log_free)
struct sealed_log sealed_log_new(struct store *store, struct helper *signer, const char *name);
void sealed_log_free(struct sealed_log *log);

/* Reads the keys again, for they may have been rotated. */
MUST_USE bool log_load_keys(struct sealed_log *log, struct error *err);

/* Afterwards the checkpoint covers at least the first `needed` events, or all that there are. It
 * may begin a transaction. */
MUST_USE bool log_seal(struct sealed_log *log, uint64_t needed, struct error *err);
#define LOG_WHOLE UINT64_MAX

/* Appends a proof of one event against the checkpoint, having checked it. */
MUST_USE bool log_prove(const struct sealed_log *log, uint64_t position, struct buffer *out,
                        struct error *err);

/* [{name}] of the logs that have events past their newest checkpoint. */
MUST_USE bool logs_unsealed(struct store *store, json_t **out, struct error *err);
