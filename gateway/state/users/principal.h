/* principal.h: who is asking. It always comes from the database, never from a request. */
#pragma once

#include "common/base/names.h"
#include "common/crypto/random.h"
#include "common/policy/classification.h"
#include "state/store/db.h"

enum role {
    ROLE_REQUESTER = 1 << 0,
    ROLE_REVIEWER = 1 << 1,
    ROLE_APPROVER = 1 << 2,
    ROLE_OWNER = 1 << 3,
    ROLE_AUDITOR = 1 << 4,
    ROLE_ADMIN = 1 << 5,
    /* These follow from what a principal is, and cannot be given. */
    ROLE_OPERATOR = 1 << 6, /* an admin of OPERATOR_TENANT */
    ROLE_PERSON = 1 << 7,
    ROLE_AGENT = 1 << 8,
    ROLE_ANYONE = 1 << 9, /* with or without a credential */
};

/* Those that can be given, in the order of their bits. Ends with NULL. */
extern const char *const role_names[];

/* It starts zeroed, with no role. */
struct principal {
    unsigned roles; /* none if the user is disabled */
    enum classification clearance;
    struct id user; /* for an agent, its task's requester */
    struct id task; /* for an agent; otherwise empty */
    char tenant[NAME_MAX_BYTES + 1];
    char name[NAME_MAX_BYTES + 1];
    json_t *groups;
};

#define AUTO_PRINCIPAL AUTO(principal_free)
void principal_free(struct principal *principal);

/* A user's present permissions. Both are ERROR_NOT_FOUND if there is no such user. */
MUST_USE bool principal_by_id(struct db *db, const char *id, struct principal *out,
                              struct error *err);
MUST_USE bool principal_by_name(struct db *db, const char *tenant, const char *name,
                                struct principal *out, struct error *err);

/* Whether `users` holds the principal's name, or `groups` one of its groups. */
bool principal_is_listed(const struct principal *principal, const json_t *users,
                         const json_t *groups);

/* Reads a stored classification. A word that is not one gives `unknown`, which the caller picks so
 * as to fail closed. */
enum classification classification_or(const char *name, enum classification unknown);
