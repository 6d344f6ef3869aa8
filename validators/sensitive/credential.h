/* credential.h: private keys, and credentials in formats that their issuers made recognisable.
 *
 * Randomness alone proves nothing: ids and digests are random too. */
#pragma once

#include "validators/sensitive/hit.h"

struct credentials;

MUST_USE bool credentials_new(struct credentials **out, struct error *err);
void credentials_free(struct credentials *credentials);

/* Reports DETECTOR_PRIVATE_KEY and DETECTOR_CREDENTIAL. */
MUST_USE bool credentials_search(struct credentials *credentials, struct slice text,
                                 const struct sink *sink, struct error *err);
