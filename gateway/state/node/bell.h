/* bell.h: wakes threads that wait for something to change.
 *
 * Read the count, look at the world, then wait with that count: a ring in between is not lost. */
#pragma once

#include <pthread.h>

#include "common/base/attributes.h"

/* It starts zeroed. */
struct bell {
    pthread_mutex_t lock;
    pthread_cond_t rung;
    uint64_t count;
    bool closed;
};

uint64_t bell_count(struct bell *bell);
void bell_ring(struct bell *bell);

/* Wakes every waiter, now and from now on: the service is stopping. */
void bell_close(struct bell *bell);

/* Until the count differs from `seen`, or the monotonic deadline. False once the bell is closed. */
bool bell_wait(struct bell *bell, uint64_t seen, int64_t deadline);
