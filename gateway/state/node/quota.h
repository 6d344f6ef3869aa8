/* quota.h: how much each tenant may store.
 *
 * Usage is the size of the distinct blobs that the tenant's inputs, tasks, jobs and releases name.
 * Measuring it reads every one of those rows, so a measure is kept for a while, with uploads added
 * to it. Jobs under way and other nodes can therefore take a tenant a little past its quota. */
#pragma once

#include <pthread.h>

#include "state/node/config.h"
#include "state/store/store.h"

/* It starts zeroed. */
struct quotas {
    pthread_mutex_t lock;
    json_t *usage; /* {tenant: {bytes, stale_at}} */
};

void quotas_free(struct quotas *quotas);

/* Checks the configuration's `quotas`. */
MUST_USE bool quotas_check_config(const struct config *config, struct error *err);

struct quota_claim {
    const char *tenant;
    uint64_t bytes;
    bool is_final; /* the bytes have arrived, and count from now on */
};

/* ERROR_TOO_LARGE if the tenant has no room for the claim. */
MUST_USE bool quotas_admit(struct quotas *quotas, const struct config *config, struct store *store,
                           const struct quota_claim *claim, struct error *err);
