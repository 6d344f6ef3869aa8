/* session.h: browsers' sessions, and the links that start one.
 *
 * Each is a random secret of which the database has only the digest, so any node can serve it and a
 * copy of the database opens none. A session names a user and nothing more: their permissions are
 * read again for each request. */
#pragma once

#include "common/base/limits.h"
#include "state/users/principal.h"

struct session_order {
    const char *user;   /* the id of someone who has just proved who they are */
    const char *method; /* a fixed word for how, for the audit log */
    const char *token;  /* the id of a token that the session must not outlive, or NULL */
};

/* Takes the place of the session `old`, if there is one. A disabled user is
 * ERROR_UNAUTHENTICATED. */
MUST_USE bool session_create(struct db *db, const struct limits *limits,
                             const struct session_order *order, struct slice old,
                             struct secret *out, struct error *err);
MUST_USE bool session_delete(struct db *db, const struct limits *limits, struct slice secret,
                             const struct principal *user, struct error *err);

/* Fills `*out` if the session is live, and notes its use. Otherwise `*out` is left as it is. */
MUST_USE bool session_resume(struct store *store, const struct limits *limits, struct slice secret,
                             struct principal *out, struct error *err);

/* `*url` is text. Opening it spends nothing: its page has a button that does. */
MUST_USE bool sign_in_link_issue(struct db *db, const char *site, const struct principal *user,
                                 const char *actor, json_t **url, struct error *err);
/* A link that is unknown, spent or expired is ERROR_UNAUTHENTICATED. */
MUST_USE bool sign_in_link_spend(struct db *db, struct slice secret, struct id *user,
                                 struct error *err);
