/* claims.h: what a person's claims say, in each of the ways that providers say it. */
#pragma once

#include "server/oidc/settings.h"

/* The claims by which a provider vouches for `email`: the standard's, and then Entra's. */
#define EMAIL_PROOFS NAMES("email_verified", "xms_edov")

/* The claim of that very name, or else the nested one that its dots lead to; or NULL. */
const json_t *claims_find(const json_t *claims, const char *name);

/* The first of EMAIL_PROOFS that is there, whatever it says; or NULL. */
const json_t *claims_email_proof(const json_t *claims);
/* NULL unless the provider vouches for it, and it is safe in a mail's header. */
const char *claims_email(const json_t *claims);
/* What a new user's name is made from, or NULL. */
const char *claims_name(const struct oidc_settings *settings, const json_t *claims);

bool claims_meet(const struct oidc_settings *settings, const json_t *claims,
                 const struct grant_rule *rule);
/* Whether no further claim could change which grants are met. */
bool claims_settle_grants(const struct oidc_settings *settings, const json_t *claims);
