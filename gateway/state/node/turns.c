#include "state/node/turns.h"

#include <string.h>

#include "common/base/clock.h"

static struct turn *free_for(struct turns *turns, const char *tenant)
{
    struct turn *found = NULL;
    size_t own = 0;

    for (struct turn *turn = turns->all; turn < turns->all + TURNS_AT_ONCE; turn++) {
        if (!turn->tenant)
            found = turn;
        else
            own += strcmp(turn->tenant, tenant) == 0;
    }
    return own < TURNS_AT_ONCE - 1 ? found : NULL;
}

struct turn *turn_take(struct turns *turns, const char *tenant, int64_t deadline)
{
    struct turn *turn;

    pthread_mutex_lock(&turns->lock);
    while (!(turn = free_for(turns, tenant)) && clock_await(&turns->freed, &turns->lock, deadline))
        continue;
    if (turn)
        *turn = (struct turn){turns, tenant};
    pthread_mutex_unlock(&turns->lock);
    return turn;
}

/* Everyone is woken, since the first in line may be of a tenant that has its share. */
void turn_give_back(struct turn **turn)
{
    struct turn *held = TAKE(*turn);

    if (!held)
        return;
    struct turns *turns = held->among;

    pthread_mutex_lock(&turns->lock);
    held->tenant = NULL;
    pthread_cond_broadcast(&turns->freed);
    pthread_mutex_unlock(&turns->lock);
}
