/* oidc.h: signing in with OpenID Connect: the code flow, with PKCE.
 *
 * A sign-in under way lives only in a cookie: a random secret, from which the state, the nonce and
 * the verifier are derived, and the page to go on to. So a stranger can make the gateway store
 * nothing, any node can finish what another began, and only the browser that began it can. */
#pragma once

#include "server/http/exchange.h"

/* Reads the configuration, and calls nobody. `*out` needs oidc_close whatever the result. */
MUST_USE bool oidc_open(const struct config *config, struct oidc **out, struct error *err);
void oidc_close(struct oidc *oidc);

extern const struct route oidc_routes[];
