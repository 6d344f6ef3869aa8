/* account.h: from a provider's claims to a user of the gateway.
 *
 * Their roles, groups and clearance are what the grants give now, and nothing more. */
#pragma once

#include "server/oidc/settings.h"
#include "state/users/principal.h"

struct admission {
    struct id user;
    const char *refusal; /* why they cannot sign in, or NULL */
};

/* Commit whatever the admission says: someone who is refused may just have lost their permissions.
 * `is_partial` is provider_redeem's. */
MUST_USE bool account_admit(struct db *db, const struct oidc_settings *settings,
                            const json_t *claims, bool is_partial, struct admission *out,
                            struct error *err);

struct user_name {
    char text[NAME_MAX_BYTES + 1];
};

/* A name that follows NAME_RULE, from any text or NULL: what comes before any '@', with '-' for
 * each run of characters that a name cannot have. */
struct user_name account_plain_name(const char *claimed);
