/* gateway.h: what every request and every job shares. */
#pragma once

#include "inspection/call.h"
#include "state/node/batch.h"
#include "state/node/config.h"
#include "state/node/metrics.h"
#include "state/node/quota.h"
#include "state/node/shared_work.h"
#include "state/node/wakeup.h"
#include "state/store/store.h"

/* It starts zeroed. What changes while the service runs is safe to share between threads. */
struct gateway {
    struct config config;
    struct store *store;
    struct inspector inspector; /* only with gateway_open_with_workers */
    struct helper *signer;      /* for state/audit/keys.h */
    struct helper *restarter;   /* only with gateway_open_with_workers */
    struct batch downloads;
    struct shared_work rescans;
    struct metrics metrics;
    struct quotas quotas;
    char url[320]; /* with no slash at the end; set once it listens */
};

#define AUTO_GATEWAY AUTO(gateway_close)
void gateway_close(struct gateway *gateway);

/* Opens a state folder, for a command that starts no worker. */
MUST_USE bool gateway_open(const char *state, struct gateway *out, struct error *err);

/* The same for a command that changes nothing, and so can use a read-only folder. */
MUST_USE bool gateway_open_to_read(const char *state, struct gateway *out, struct error *err);

/* The same with the restarter and the launcher, which start before the store is opened. */
MUST_USE bool gateway_open_with_workers(const char *state, struct gateway *out, struct error *err);
