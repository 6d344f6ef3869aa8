#include "server/http/throttle.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>

/* A caller has a place among PROBES neighbours, and takes over the one that has been idle longest.
 * Forgetting an idle caller costs little: their allowance would have filled up again anyway. */
enum { PLACES = 8192, PROBES = 16 };

struct allowance {
    char caller[64];
    int64_t last_seen;
    int64_t spent_until[2]; /* reads and writes: when, in microseconds, each is full again */
    uint64_t active;
};

struct throttle {
    const struct limits *limits;
    pthread_mutex_t lock;
    struct allowance places[PLACES];
};

struct throttle *throttle_new(const struct limits *limits)
{
    struct throttle *throttle = calloc(1, sizeof *throttle);

    if (throttle)
        throttle->limits = limits;
    return throttle;
}

void throttle_free(struct throttle *throttle)
{
    free(throttle);
}

static struct allowance *find(struct throttle *throttle, const char *caller)
{
    struct allowance *idlest = NULL;
    size_t hash = 0;

    for (const char *c = caller; *c; c++)
        hash = hash * 131 + (unsigned char)*c;
    for (size_t i = 0; i < PROBES; i++) {
        struct allowance *place = &throttle->places[(hash + i) % PLACES];

        if (strcmp(place->caller, caller) == 0)
            return place;
        if (place->active == 0 && (!idlest || place->last_seen < idlest->last_seen))
            idlest = place;
    }
    if (idlest) {
        *idlest = (struct allowance){0};
        snprintf(idlest->caller, sizeof idlest->caller, "%s", caller);
    }
    return idlest;
}

/* A minute's worth may come in one burst. */
static bool spend(const struct limits *limits, struct allowance *allowance, bool is_write,
                  struct error *err)
{
    const int64_t minute = MINUTE_MS * 1000, now = clock_monotonic() * 1000;
    uint64_t rate = is_write ? limits->writes_per_minute : limits->reads_per_minute;

    if (!allowance || allowance->active >= limits->requests_at_once)
        return fail_as(err, ERROR_BUSY, "too many requests are open (the limit requestsAtOnce)");
    int64_t until = MAX(allowance->spent_until[is_write], now) + minute / (int64_t)rate;

    allowance->last_seen = now;
    if (until > now + minute)
        return fail_as(err, ERROR_BUSY, "more than %s requests a minute (the limit %s). Slow down",
                       units_format(UNIT_COUNT, rate).text,
                       is_write ? "writesPerMinute" : "readsPerMinute");
    allowance->spent_until[is_write] = until;
    allowance->active++;
    return true;
}

bool throttle_enter(struct throttle *throttle, const char *caller, bool is_write,
                    struct allowance **out, struct error *err)
{
    pthread_mutex_lock(&throttle->lock);
    struct allowance *allowance = find(throttle, caller);
    bool allowed = spend(throttle->limits, allowance, is_write, err);

    pthread_mutex_unlock(&throttle->lock);
    *out = allowed ? allowance : NULL;
    return allowed;
}

void throttle_leave(struct throttle *throttle, struct allowance *allowance)
{
    if (!allowance)
        return;
    pthread_mutex_lock(&throttle->lock);
    allowance->active--;
    pthread_mutex_unlock(&throttle->lock);
}
