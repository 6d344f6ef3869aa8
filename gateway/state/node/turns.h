/* turns.h: letting only so many threads do a costly thing at once. */
#pragma once

#include <pthread.h>

#include "common/base/attributes.h"

/* It starts zeroed. */
struct turns {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    unsigned taken;
};

/* Waits until fewer than `most` are taken. NULL if that is not so by the monotonic deadline. */
MUST_USE struct turns *turn_take(struct turns *turns, unsigned most, int64_t deadline);

#define AUTO_TURN AUTO(turn_give_back)
void turn_give_back(struct turns **turns);
