/* session.h: a signed-in browser.
 *
 * The cookie is a random secret, and the database has only its digest, so any node can serve it and
 * a copy of the database opens none. It names a user and nothing more: their permissions are read
 * again for each request. */
#pragma once

#include "common/crypto/digest.h"
#include "server/http/exchange.h"

struct sign_in {
    const char *user;   /* the id of someone who has just proved who they are */
    const char *method; /* a fixed word for how, for the audit log */
    const char *token;  /* the id of a token that the session must not outlive, or NULL */
    const char *next;   /* untrusted: where to go on to. Anything but a path here gives "/" */
};

/* In the caller's transaction: replaces the browser's session, and answers with the cookie and a
 * redirect. A disabled user is ERROR_UNAUTHENTICATED. */
MUST_USE bool session_start(struct exchange *exchange, struct db *db, const struct sign_in *sign_in,
                            struct error *err);
MUST_USE bool session_end(struct exchange *exchange, struct db *db, struct error *err);

/* Sets the caller if the request has a live session, and otherwise leaves it without a role. */
handler_fn session_authenticate;

/* Refuses a request that another site may have made the browser send. */
handler_fn session_check_origin;

/* What session_check_origin wants in the field `csrf`, or the header X-CSRF-Token. */
MUST_USE bool session_csrf_token(const struct exchange *exchange, struct digest_text *out,
                                 struct error *err);

/* `next` if it is a path on this site, and otherwise "/". */
const char *session_destination(const char *next);
