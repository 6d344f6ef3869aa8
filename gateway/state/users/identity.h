/* identity.h: who a user is at a sign-in provider.
 *
 * A person is their issuer and subject. No name or address ever joins them to a user who is already
 * here. */
#pragma once

#include "state/users/principal.h"

#define ACTOR_PROVIDER "(provider)"

/* A name may get a dash and this many characters after it. */
enum { IDENTITY_SUFFIX_BYTES = 6 };

struct identity {
    const char *issuer, *subject;
};

/* Makes the person a user of the tenant, with no role, unless they are one. `name` is in lower
 * case, and gets a random suffix if it is taken. An unknown tenant is ERROR_UNAVAILABLE. */
MUST_USE bool identity_enrol(struct db *db, struct identity person, const char *tenant,
                             const char *name, struct error *err);

/* Their user in each tenant: [{id, tenant, name, email, roles, groups, clearance}] */
MUST_USE bool identity_list_users(struct db *db, struct identity person, json_t **out,
                                  struct error *err);
