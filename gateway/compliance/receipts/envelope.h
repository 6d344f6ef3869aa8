/* envelope.h: DSSE envelopes around in-toto statements. One that is read may come from anyone. */
#pragma once

#include "common/wire/signing.h"
#include "state/audit/keys.h"

/* `*out` is an envelope's list of signatures. */
MUST_USE bool envelope_sign(struct slice statement, struct helper *signer, json_t **out,
                            struct error *err);
/* Borrows `signatures`. NULL if memory is short. */
json_t *envelope_new(struct slice statement, json_t *signatures);

/* Appends the statement only if one of the ring's keys signed it, and says which. If none did, that
 * is ERROR_CONFLICT. */
MUST_USE bool envelope_open(const json_t *envelope, const struct keyring *ring,
                            struct buffer *statement, struct digest *signer, struct error *err);
