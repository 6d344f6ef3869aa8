/* verify.h: checking a receipt with nothing but public keys. The receipt may come from anyone. */
#pragma once

#include "state/audit/checkpoint.h"

/* What a receipt was found to prove. It starts zeroed. */
struct proven {
    json_t *statement;
    json_t *predicate; /* borrowed from the statement */
    bool is_release;   /* or else a rejection */
    struct digest signer;
    struct inclusion inclusion; /* its leaf is NULL if there was no proof to check */
};

#define AUTO_PROVEN AUTO(proven_free)
void proven_free(struct proven *proven);

/* `receipt` is {envelope, proof}, or an envelope alone. One that does not hold is ERROR_CONFLICT;
 * something that is no receipt, or keys that cannot check it, ERROR_INVALID. */
MUST_USE bool receipt_verify(const json_t *receipt, const struct keyring *ring, struct proven *out,
                             struct error *err);

/* The name under which a release delivered these bytes, or NULL. */
const char *proven_subject(const struct proven *proven, const struct digest *digest);
