/* keyring.h: the blob store's keys, shared between threads and renewed before they expire. */
#pragma once

#include <pthread.h>

#include "common/net/s3.h"
#include "state/store/store.h"

struct keyring {
    struct key_source source;
    pthread_mutex_t renewal; /* held while the source is asked */
    pthread_mutex_t lock;    /* over the rest */
    struct s3_keys keys;     /* empty until the source has answered */
    int64_t renew_at;        /* monotonic */
    struct error problem;    /* why the last renewal failed */
};

/* While the old keys last, a source that is down fails nothing. A failure is ERROR_UNAVAILABLE. */
MUST_USE bool keyring_get(struct keyring *ring, struct s3_keys *out, struct error *err);
/* The store refused these, so the next call asks the source, unless it has newer ones already. */
void keyring_drop(struct keyring *ring, const struct s3_keys *refused);
