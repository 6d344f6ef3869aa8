/* session.h: a signed-in browser: its cookie, and the checks against forged requests. */
#pragma once

#include "common/crypto/digest.h"
#include "server/http/exchange.h"
#include "state/users/session.h"

/* In the caller's transaction: replaces the browser's session, and answers with the cookie and a
 * redirect to `next`, which is untrusted: anything but a path here gives "/". */
MUST_USE bool session_start(struct exchange *exchange, struct db *db,
                            const struct session_order *order, const char *next, struct error *err);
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
