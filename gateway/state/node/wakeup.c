#include "state/node/wakeup.h"

#include "common/base/clock.h"

uint64_t wakeup_count(struct wakeup *wakeup)
{
    pthread_mutex_lock(&wakeup->lock);
    uint64_t count = wakeup->count;

    pthread_mutex_unlock(&wakeup->lock);
    return count;
}

static void ring(struct wakeup *wakeup, bool closing)
{
    pthread_mutex_lock(&wakeup->lock);
    wakeup->count++;
    wakeup->closed |= closing;
    pthread_cond_broadcast(&wakeup->signalled);
    pthread_mutex_unlock(&wakeup->lock);
}

void wakeup_signal(struct wakeup *wakeup)
{
    ring(wakeup, false);
}

void wakeup_close(struct wakeup *wakeup)
{
    ring(wakeup, true);
}

bool wakeup_wait(struct wakeup *wakeup, uint64_t seen, int64_t deadline)
{
    pthread_mutex_lock(&wakeup->lock);
    while (wakeup->count == seen && !wakeup->closed &&
           clock_await(&wakeup->signalled, &wakeup->lock, deadline))
        continue;
    bool is_open = !wakeup->closed;

    pthread_mutex_unlock(&wakeup->lock);
    return is_open;
}
