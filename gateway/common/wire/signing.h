/* signing.h: what the server and the signer say to each other, and what the keys may sign.
 *
 *     {message, text}  -->  {text}, or {problem, kind}
 *
 * gateway/helpers/signer/messages.c has the table of messages. */
#pragma once

#include "common/base/json.h"

#define STATEMENT_TYPE "https://in-toto.io/Statement/v1"
#define PREDICATE_RELEASE "urn:lazaret:release:v1"
#define PREDICATE_REJECTION "urn:lazaret:rejection:v1"
#define PAYLOAD_TYPE "application/vnd.in-toto+json"
#define RECEIPT_MAX_BYTES (16 * MIB)

/* Whether it is an in-toto Statement of a release or a rejection. */
bool statement_is_receipt(const json_t *statement);

/* Appends DSSE's pre-authentication encoding of a statement: what is really signed. */
MUST_USE bool statement_encode(struct slice statement, struct buffer *out, struct error *err);
