/* turns.h: letting only so many threads do a costly thing at once. The last free turn is never for
 * a tenant that has all the others. */
#pragma once

#include <pthread.h>

#include "common/base/attributes.h"

enum { TURNS_AT_ONCE = 4 };

/* It starts zeroed. */
struct turns {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    struct turn {
        struct turns *among;
        const char *tenant; /* NULL while it is free */
    } all[TURNS_AT_ONCE];
};

/* Waits for a turn, and borrows `tenant` for it. NULL if there is none by the monotonic deadline.
 */
MUST_USE struct turn *turn_take(struct turns *turns, const char *tenant, int64_t deadline);

#define AUTO_TURN AUTO(turn_give_back)
void turn_give_back(struct turn **turn);
