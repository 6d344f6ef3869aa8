/* provider.h: what the gateway asks of the OpenID provider.
 *
 * The provider is trusted to say who someone is, and for nothing else: its replies are capped and
 * parsed strictly, and no error quotes them. */
#pragma once

#include <pthread.h>

#include "server/oidc/settings.h"

struct oidc {
    struct oidc_settings settings;
    pthread_mutex_t lock; /* over the two below */
    json_t *metadata;
    int64_t metadata_until; /* monotonic */
};

/* The discovery document, checked, and kept for a few minutes. The caller releases it. */
MUST_USE bool provider_metadata(struct oidc *oidc, json_t **out, struct error *err);

struct redemption {
    const char *code, *verifier, *nonce, *redirect_uri;
};

/* Trades a code for the person's claims: a verified ID token's, and then any more that the userinfo
 * endpoint has for the same subject. The keys are fetched each time, so a new one works at once and
 * a withdrawn one stops at once. `*is_partial` says that userinfo failed, and no grant needed it.
 */
MUST_USE bool provider_redeem(const struct oidc_settings *settings, const json_t *metadata,
                              const struct redemption *redemption, json_t **claims,
                              bool *is_partial, struct error *err);
