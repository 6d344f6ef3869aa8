/* renew.h: giving an expired link a new lifetime, where its policy allows. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

/* Checks afresh the recipient's permissions, any revocation, and every stored file against its
 * digest and against the present malware signatures. A link that still works is left as it is. A
 * policy that does not allow it is ERROR_FORBIDDEN.
 * `*out` is {id, link, expires_at}, where `id` is the release's. */
MUST_USE bool link_renew(struct gateway *gateway, const struct principal *caller, const char *link,
                         json_t **out, struct error *err);
