#include "state/store/keyring.h"

#include <sys/param.h>

#include "common/base/clock.h"

#define KEEP_MOST_MS (30 * MINUTE_MS)
#define KEEP_LEAST_MS SECOND_MS

/* True if the keys can be used. */
static bool look(struct keyring *ring, struct s3_keys *out, bool *is_due, struct error *err)
{
    pthread_mutex_lock(&ring->lock);
    *out = ring->keys;
    *is_due = clock_monotonic() >= ring->renew_at;
    error_set(err, ERROR_UNAVAILABLE, "the blob store's keys: %s",
              ring->problem.text[0] ? ring->problem.text : "they have expired");
    pthread_mutex_unlock(&ring->lock);
    return out->access[0] && (!out->expires_at || clock_now() < out->expires_at);
}

/* The next renewal comes at half of the keys' life. */
static void renew(struct keyring *ring)
{
    struct error problem;
    struct s3_keys fresh;
    bool ok = ring->source.fetch(ring->source.context, &fresh, &problem);
    int64_t keep = !ok ? 0 : fresh.expires_at ? (fresh.expires_at - clock_now()) / 2 : KEEP_MOST_MS;

    pthread_mutex_lock(&ring->lock);
    if (ok)
        ring->keys = fresh;
    ring->problem = ok ? (struct error){0} : problem;
    ring->renew_at = clock_monotonic() + MIN(MAX(keep, KEEP_LEAST_MS), KEEP_MOST_MS);
    pthread_mutex_unlock(&ring->lock);
}

bool keyring_get(struct keyring *ring, struct s3_keys *out, struct error *err)
{
    bool is_due, is_usable = look(ring, out, &is_due, err);

    /* Nobody who has keys waits for another's renewal. */
    if (is_usable && (!is_due || pthread_mutex_trylock(&ring->renewal) != 0))
        return true;
    if (!is_usable)
        pthread_mutex_lock(&ring->renewal);
    look(ring, out, &is_due, err);
    if (is_due)
        renew(ring);
    is_usable = look(ring, out, &is_due, err);
    pthread_mutex_unlock(&ring->renewal);
    return is_usable;
}

void keyring_drop(struct keyring *ring, const struct s3_keys *refused)
{
    pthread_mutex_lock(&ring->lock);
    if (strcmp(ring->keys.access, refused->access) == 0 &&
        strcmp(ring->keys.token, refused->token) == 0) {
        ring->keys.access[0] = '\0';
        ring->renew_at = 0;
    }
    pthread_mutex_unlock(&ring->lock);
}
