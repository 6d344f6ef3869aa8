/* safeguards.h: what a tenant can ask of its own people. Its admins can tighten these, and only the
 * console can loosen them. */
#pragma once

#include "state/users/principal.h"

/* Where a person's token is good. An agent's always is. */
enum token_use { TOKENS_ON, TOKENS_API, TOKENS_OFF };
extern const char *const token_use_names[]; /* ends with NULL */

struct safeguards {
    bool second_owner; /* must consent to a policy, or to looser terms */
    enum token_use tokens;
};

MUST_USE bool safeguards_load(struct db *db, const char *tenant, struct safeguards *out,
                              struct error *err);
/* {second_owner, token_sign_in} */
json_t *safeguards_describe(const struct safeguards *safeguards);

struct safeguards_change {
    const char *tenant, *actor;
    json_t *members; /* some of those two */
    bool may_loosen;
    bool has_provider; /* company sign-in is configured */
};

/* It refuses what would lock the tenant out. */
MUST_USE bool safeguards_change(struct db *db, const struct safeguards_change *change,
                                struct safeguards *out, struct error *err);

/* For the transaction in which an admin changed a user. `before` is zeroed for a new one. Where a
 * second owner must consent, an admin can make no owner to do it, nor widen terms by their groups.
 */
MUST_USE bool safeguards_check_admin(struct db *db, const char *tenant, const char *name,
                                     const struct principal *before, struct error *err);
