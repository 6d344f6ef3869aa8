/* user.h: adding people and changing their permissions. Every change is audited, and holds from the
 * next request on. */
#pragma once

#include "state/users/principal.h"

/* Only what is safe in a mail header. NULL is not. */
bool email_is_valid(const char *text);

/* What is NULL stays as it is. A new user has no role or group, and the clearance `internal`. */
struct user_change {
    const char *tenant, *name;
    const json_t *roles, *groups; /* arrays of text */
    const char *clearance, *email;
    const char *actor;
};

MUST_USE bool user_add(struct db *db, const struct user_change *change, struct error *err);
MUST_USE bool user_update(struct db *db, const struct user_change *change, struct error *err);
MUST_USE bool user_set_disabled(struct db *db, const struct principal *user, bool disabled,
                                const char *actor, struct error *err);

/* [{name, email, roles, groups, clearance, created_at, disabled_at}] */
MUST_USE bool user_list(struct db *db, const char *tenant, json_t **out, struct error *err);
/* [{id}], by name. */
MUST_USE bool user_list_reviewers(struct db *db, const char *tenant, json_t **out,
                                  struct error *err);
