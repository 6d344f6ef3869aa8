#include "state/node/shared_work.h"

#include <semaphore.h>
#include <string.h>
#include <unistd.h>

/* On its caller's stack. */
struct participant {
    const char *key;
    struct error *err;
    bool has_succeeded;
    sem_t woken;                   /* a follower, once it has the outcome */
    struct participant *followers; /* of a leader */
    struct participant *next;
};

/* Where the leader for `key` is in the list, or the list's end. Takes the lock as held. */
static struct participant **place_of(struct shared_work *shared, const char *key)
{
    struct participant **place = &shared->leaders;

    while (*place && strcmp((*place)->key, key) != 0)
        place = &(*place)->next;
    return place;
}

/* Returns whether it leads. */
static bool join(struct shared_work *shared, struct participant *self)
{
    pthread_mutex_lock(&shared->lock);
    struct participant **place = place_of(shared, self->key), *leader = *place;

    if (leader) {
        self->next = leader->followers;
        leader->followers = self;
    } else {
        *place = self;
    }
    pthread_mutex_unlock(&shared->lock);
    return !leader;
}

static void tell_followers(struct shared_work *shared, struct participant *self)
{
    pthread_mutex_lock(&shared->lock);
    *place_of(shared, self->key) = self->next;
    pthread_mutex_unlock(&shared->lock);
    for (struct participant *follower = self->followers, *next; follower; follower = next) {
        next = follower->next;
        follower->has_succeeded = self->has_succeeded;
        if (!self->has_succeeded)
            *follower->err = *self->err;
        sem_post(&follower->woken);
    }
}

bool shared_work_do(struct shared_work *shared, const char *key, shared_fn *work, void *context,
                    struct error *err)
{
    struct participant self = {.key = key, .err = err};

    sem_init(&self.woken, 0, 0);
    if (join(shared, &self)) {
        self.has_succeeded = work(context, err);
        tell_followers(shared, &self);
    } else {
        TEMP_FAILURE_RETRY(sem_wait(&self.woken));
    }
    sem_destroy(&self.woken);
    return self.has_succeeded;
}
