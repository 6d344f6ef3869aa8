/* upstream.h: the section `upstreams` of the configuration: the servers that brokers may call. */
#pragma once

#include "state/node/config.h"

/* For the start of the service, so that a fault is not found by a job. */
MUST_USE bool upstreams_check(const struct config *config, struct error *err);

/* What one broker needs: see broker/forward.h. It holds the credential, which is read afresh. */
MUST_USE bool upstream_load(const struct config *config, const char *name, json_t **out,
                            struct error *err);
