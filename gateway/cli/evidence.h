/* evidence.h: reading receipts and checkpoints that someone saved, and saying how their check went.
 * Nothing in them is believed until a key has verified it. */
#pragma once

#include "cli/print.h"
#include "state/audit/checkpoint.h"

/* clang-format off */
#define OPTION_KEY {"key", "KEYS.pem", "the gateway's public keys, from /v1/keys/all.pem", OPTION_REQUIRED}
/* clang-format on */

MUST_USE bool evidence_read_keys(const struct arguments *args, struct keyring *out,
                                 struct error *err);
MUST_USE bool evidence_read_json(const char *path, json_t **out, struct error *err);

/* A checkpoint, or the one inside a proof or a receipt. It must open with `ring`. */
MUST_USE bool evidence_read_checkpoint(const char *path, const struct keyring *ring,
                                       struct checkpoint *out, struct error *err);

/* For a check that failed with `err`. Where that means "not verified", this says so, with the
 * members of `more` in the JSON, and sets `*code`. Any other error stands. Takes `more` over. */
MUST_USE bool evidence_refuse(const struct arguments *args, json_t *more, enum exit_code *code,
                              struct error *err);

/* Copies the reply to a GET to stdout as it arrives. */
MUST_USE bool evidence_fetch(const struct arguments *args, const char *path, struct error *err);
