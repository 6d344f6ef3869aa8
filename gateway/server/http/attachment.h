/* attachment.h: answering with a stored blob, as a file to save. Every chunk is verified before any
 * of it is sent, so a response never completes with other bytes than the digest's. */
#pragma once

#include "server/http/exchange.h"
#include "server/http/range.h"

/* Fills the exchange's response, for the range that the request asks for. Nothing is sent until the
 * handler returns true. `digest` names the blob. */
MUST_USE bool attachment_prepare(struct exchange *exchange, const char *name, const char *digest,
                                 struct range *range, struct error *err);
