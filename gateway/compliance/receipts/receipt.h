/* receipt.h: a decided job's receipt, from the store.
 *
 * The stored statement is not trusted. It is signed once, and no receipt leaves here, or is kept,
 * before it has passed the same verification that its reader will run. */
#pragma once

#include "compliance/receipts/verify.h"
#include "state/node/gateway.h"

/* `*out` is {envelope, proof}. This checks nobody's access, and may begin a transaction. A job that
 * is not decided is ERROR_NOT_FOUND, an erased receipt ERROR_GONE, and a damaged one
 * ERROR_CONFLICT. */
MUST_USE bool receipt_fetch(const struct gateway *gateway, const char *job, json_t **out,
                            struct proven *proven, struct error *err);

/* Signs the statements that nobody has asked for yet. */
MUST_USE bool receipts_sign_waiting(const struct gateway *gateway, struct error *err);
