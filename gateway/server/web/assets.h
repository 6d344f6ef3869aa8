/* assets.h: the style sheets, script and icon in static/. They hold nothing of any tenant's. */
#pragma once

#include "common/crypto/digest.h"
#include "server/http/exchange.h"

handler_fn assets_send;

/* Changes whenever any of them does. It is part of their URLs, so a browser may keep them. */
MUST_USE bool assets_version(struct digest_text *out, struct error *err);
