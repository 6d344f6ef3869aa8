#include "server/http/throttle.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>

#include "common/base/names.h"

/* A caller has a place among PROBES neighbours, and takes over the one that has been idle longest.
 * Forgetting an idle caller costs little: their allowance would have filled up again anyway. */
enum { PLACES = 65536, PROBES = 16 };
/* Among the open requests, one counts once more for each so much of its body. */
#define WEIGHT_BYTES (64 * KIB)

struct allowance {
    char caller[NAME_MAX_BYTES + 2];
    int64_t last_seen;
    int64_t spent_until[2]; /* reads and writes: when, in microseconds, each is full again */
    uint64_t active;
};

struct throttle {
    const struct limits *limits;
    pthread_mutex_t lock;
    uint64_t open; /* of all tenants */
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
    size_t hash = slice_hash(slice_text(caller));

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

/* A tenant gets half, so that it cannot shut the others out. */
static bool take_share(struct throttle *throttle, const struct demand *demand,
                       struct ticket *ticket, struct error *err)
{
    const struct limits *limits = throttle->limits;
    char name[NAME_MAX_BYTES + 2];

    snprintf(name, sizeof name, "/%s", demand->tenant);
    struct allowance *tenant = find(throttle, name);

    if (!tenant || tenant->active >= (limits->open_requests + 1) / 2 ||
        throttle->open >= limits->open_requests)
        return fail_as(err, ERROR_BUSY,
                       "too many requests are open (the limit openRequests, of which a tenant gets "
                       "half)");
    ticket->tenant = tenant;
    ticket->weight = 1 + MIN(demand->body_bytes, limits->request_bytes) / WEIGHT_BYTES;
    tenant->active += ticket->weight;
    throttle->open += ticket->weight;
    return true;
}

bool throttle_enter(struct throttle *throttle, const struct demand *demand, struct ticket *out,
                    struct error *err)
{
    pthread_mutex_lock(&throttle->lock);
    struct allowance *caller = find(throttle, demand->caller);

    out->caller = spend(throttle->limits, caller, demand->is_write, err) ? caller : NULL;
    bool allowed = out->caller && (!demand->tenant || take_share(throttle, demand, out, err));

    pthread_mutex_unlock(&throttle->lock);
    return allowed;
}

void throttle_leave(struct throttle *throttle, const struct ticket *ticket)
{
    pthread_mutex_lock(&throttle->lock);
    if (ticket->caller)
        ticket->caller->active--;
    if (ticket->tenant)
        ticket->tenant->active -= ticket->weight;
    throttle->open -= ticket->weight;
    pthread_mutex_unlock(&throttle->lock);
}
