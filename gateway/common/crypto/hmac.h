/* hmac.h: HMAC with SHA-256. */
#pragma once

#include "common/crypto/digest.h"

MUST_USE bool hmac_sha256(struct slice key, struct slice message, struct digest *out,
                          struct error *err);
