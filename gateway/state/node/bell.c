#include "state/node/bell.h"

#include "common/base/clock.h"

uint64_t bell_count(struct bell *bell)
{
    pthread_mutex_lock(&bell->lock);
    uint64_t count = bell->count;

    pthread_mutex_unlock(&bell->lock);
    return count;
}

static void ring(struct bell *bell, bool closing)
{
    pthread_mutex_lock(&bell->lock);
    bell->count++;
    bell->closed |= closing;
    pthread_cond_broadcast(&bell->rung);
    pthread_mutex_unlock(&bell->lock);
}

void bell_ring(struct bell *bell)
{
    ring(bell, false);
}

void bell_close(struct bell *bell)
{
    ring(bell, true);
}

bool bell_wait(struct bell *bell, uint64_t seen, int64_t deadline)
{
    struct timespec until = {deadline / SECOND_MS, deadline % SECOND_MS * 1000000};

    pthread_mutex_lock(&bell->lock);
    while (bell->count == seen && !bell->closed &&
           pthread_cond_clockwait(&bell->rung, &bell->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    bool is_open = !bell->closed;

    pthread_mutex_unlock(&bell->lock);
    return is_open;
}
