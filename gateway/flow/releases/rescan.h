/* rescan.h: scanning a release again when the malware signatures have changed.
 *
 * While they have not, this costs a look at their folder and one query. */
#pragma once

#include "state/node/gateway.h"

/* Succeeds only if the present signatures have passed the release's files. A find revokes the
 * release and is ERROR_GONE; a scan that cannot finish is ERROR_UNAVAILABLE. It may begin a
 * transaction. */
MUST_USE bool rescan_release(const struct gateway *gateway, const char *release, struct error *err);
