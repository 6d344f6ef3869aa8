#include "server/http/watchdog.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "common/base/names.h"
#include "state/node/wakeup.h"

#define PATROL_MS 250
#define NEVER INT64_MAX

struct watch {
    TAILQ_ENTRY(watch) link;
    struct watchdog *watchdog;
    int socket;
    int64_t deadline;
    char tenant[NAME_MAX_BYTES + 1]; /* empty until its request has shown a credential */
    bool is_cut;
};

struct watchdog {
    const struct limits *limits;
    pthread_mutex_t lock;
    TAILQ_HEAD(, watch) watches; /* neither cut nor paused, by when each began to wait */
    size_t count;
    struct wakeup stopping;
    pthread_t thread;
};

static void unlist(struct watch *watch)
{
    if (watch->deadline == NEVER)
        return;
    TAILQ_REMOVE(&watch->watchdog->watches, watch, link);
    watch->watchdog->count--;
    watch->deadline = NEVER;
}

static void set_deadline(struct watch *watch, int64_t deadline)
{
    if (watch->is_cut)
        return;
    if (watch->deadline == NEVER) {
        TAILQ_INSERT_TAIL(&watch->watchdog->watches, watch, link);
        watch->watchdog->count++;
    }
    watch->deadline = deadline;
}

/* The HTTP library sees the end of the stream, and closes it. */
static void cut(struct watch *watch)
{
    shutdown(watch->socket, SHUT_RDWR);
    unlist(watch);
    watch->is_cut = true;
}

static void *patrol(void *argument)
{
    struct watchdog *watchdog = argument;

    while (wakeup_wait(&watchdog->stopping, 0, clock_monotonic() + PATROL_MS)) {
        int64_t now = clock_monotonic();

        pthread_mutex_lock(&watchdog->lock);
        for (struct watch *watch = TAILQ_FIRST(&watchdog->watches), *next; watch; watch = next) {
            next = TAILQ_NEXT(watch, link);
            if (watch->deadline < now)
                cut(watch);
        }
        pthread_mutex_unlock(&watchdog->lock);
    }
    return NULL;
}

bool watchdog_start(const struct limits *limits, struct watchdog **out, struct error *err)
{
    AUTO_FREE struct watchdog *watchdog = calloc(1, sizeof *watchdog);

    if (!watchdog)
        return fail_memory(err);
    watchdog->limits = limits;
    TAILQ_INIT(&watchdog->watches);
    if ((errno = pthread_create(&watchdog->thread, NULL, patrol, watchdog)) != 0)
        return fail_errno(err, "start a thread");
    *out = TAKE(watchdog);
    return true;
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog)
        return;
    wakeup_close(&watchdog->stopping);
    pthread_join(watchdog->thread, NULL);
    free(watchdog);
}

static int64_t fresh_deadline(const struct watchdog *watchdog)
{
    return clock_monotonic() + (int64_t)watchdog->limits->client_time;
}

struct watch *watch_open(struct watchdog *watchdog, int socket)
{
    struct watch *watch = malloc(sizeof *watch);

    if (!watch) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *watch = (struct watch){.watchdog = watchdog, .socket = socket, .deadline = NEVER};
    pthread_mutex_lock(&watchdog->lock);
    set_deadline(watch, fresh_deadline(watchdog));
    for (struct watch *oldest = TAILQ_FIRST(&watchdog->watches), *next;
         oldest && watchdog->count > watchdog->limits->connections; oldest = next) {
        next = TAILQ_NEXT(oldest, link);
        if (!oldest->tenant[0])
            cut(oldest);
    }
    pthread_mutex_unlock(&watchdog->lock);
    return watch;
}

void watch_close(struct watch *watch)
{
    watch_pause(watch);
    free(watch);
}

void watch_await_request(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    watch->tenant[0] = '\0';
    unlist(watch);
    set_deadline(watch, fresh_deadline(watch->watchdog));
    pthread_mutex_unlock(&watch->watchdog->lock);
}

bool watch_trust(struct watch *watch, const char *tenant, struct error *err)
{
    if (!watch)
        return true;
    struct watchdog *watchdog = watch->watchdog;
    uint64_t share = (watchdog->limits->connections + 1) / 2, own = 0;
    const struct watch *other;

    pthread_mutex_lock(&watchdog->lock);
    if (watchdog->count >= share)
        TAILQ_FOREACH (other, &watchdog->watches, link)
            own += strcmp(other->tenant, tenant) == 0;
    if (own < share)
        snprintf(watch->tenant, sizeof watch->tenant, "%s", tenant);
    pthread_mutex_unlock(&watchdog->lock);
    return own < share ||
           fail_as(err, ERROR_BUSY,
                   "the tenant's uploads and downloads take half of the limit connections");
}

/* Time can be saved up only as far as these bytes need at the minimum rate. */
void watch_credit(struct watch *watch, size_t bytes)
{
    if (!watch)
        return;
    int64_t earned = (int64_t)(bytes * SECOND_MS / watch->watchdog->limits->client_rate);
    int64_t most = fresh_deadline(watch->watchdog);

    pthread_mutex_lock(&watch->watchdog->lock);
    set_deadline(watch, MIN(watch->deadline, most) + earned);
    pthread_mutex_unlock(&watch->watchdog->lock);
}

void watch_pause(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    unlist(watch);
    pthread_mutex_unlock(&watch->watchdog->lock);
}
