/* rescan.h: scanning a release again when the malware signatures have changed.
 *
 * While they have not, this costs a look at their folder and one query. Only the files that a job
 * wrote are scanned: Lazaret's own reports are made from checked rows. */
#pragma once

#include "state/node/gateway.h"

/* Succeeds only if the present signatures have passed the release. Malware revokes it and is
 * ERROR_GONE. A scan that cannot finish revokes nothing, and is ERROR_UNAVAILABLE. Callers who come
 * during a scan wait for that one. It may begin a transaction. */
MUST_USE bool rescan_release(struct gateway *gateway, const char *release, struct error *err);
