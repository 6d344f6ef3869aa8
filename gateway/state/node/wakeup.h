/* wakeup.h: wakes threads that wait for something to change.
 *
 * Read the count, look at the world, then wait with that count: a signal in between is not lost. */
#pragma once

#include <pthread.h>

#include "common/base/attributes.h"

/* It starts zeroed. */
struct wakeup {
    pthread_mutex_t lock;
    pthread_cond_t signalled;
    uint64_t count;
    bool closed;
};

uint64_t wakeup_count(struct wakeup *wakeup);
void wakeup_signal(struct wakeup *wakeup);

/* Wakes every waiter, now and from now on: the service is stopping. */
void wakeup_close(struct wakeup *wakeup);

/* Until the count differs from `seen`, or the monotonic deadline. False once the wakeup is closed.
 */
bool wakeup_wait(struct wakeup *wakeup, uint64_t seen, int64_t deadline);
