/* connection.h: how to reach a cluster, from a kubeconfig or a service account. Both are the
 * operator's, and are trusted as the configuration is. */
#pragma once

#include "state/node/settings.h"

/* `node` is the backend, and `values` its settings so far. Adds `server`, and what there is of
 * `ca`, `token`, `clientCertificateData`, `clientKeyData` and `plugin`, {argv, environment}. Each
 * file that was read is added to `files`. */
MUST_USE bool connection_read(struct node node, json_t *values, struct error *err);
