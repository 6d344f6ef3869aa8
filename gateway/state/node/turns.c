#include "state/node/turns.h"

#include "common/base/clock.h"

struct turns *turn_take(struct turns *turns, unsigned most, int64_t deadline)
{
    struct timespec until = {deadline / SECOND_MS, deadline % SECOND_MS * 1000000};

    pthread_mutex_lock(&turns->lock);
    while (turns->taken >= most &&
           pthread_cond_clockwait(&turns->freed, &turns->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    bool is_free = turns->taken < most;

    turns->taken += is_free;
    pthread_mutex_unlock(&turns->lock);
    return is_free ? turns : NULL;
}

void turn_give_back(struct turns **turns)
{
    struct turns *held = TAKE(*turns);

    if (!held)
        return;
    pthread_mutex_lock(&held->lock);
    held->taken--;
    pthread_cond_signal(&held->freed);
    pthread_mutex_unlock(&held->lock);
}
