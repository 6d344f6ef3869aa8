/* id_token.h: checking an ID token, as OpenID Connect Core 3.1.3.7 asks. Nothing in the token is
 * believed until one of the provider's public keys has verified it. */
#pragma once

#include "common/base/json.h"

struct expected_claims {
    const char *issuer, *client_id, *nonce;
};

/* `token` may be NULL, and `keys` is a JWK set. Any fault is ERROR_FORBIDDEN. */
MUST_USE bool id_token_verify(const char *token, const json_t *keys,
                              const struct expected_claims *expected, json_t **claims,
                              struct error *err);
