#include "server/http/watchdog.h"

#include <pthread.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "state/node/wakeup.h"

#define PATROL_MS 250
#define NEVER INT64_MAX

struct watch {
    TAILQ_ENTRY(watch) link;
    struct watchdog *watchdog;
    int socket;
    int64_t deadline;
    bool is_trusted, is_cut;
};

struct watchdog {
    const struct limits *limits;
    pthread_mutex_t lock;
    TAILQ_HEAD(, watch) watches; /* by when each began to wait for its request */
    size_t live;                 /* those that are not cut */
    struct wakeup stopping;
    pthread_t thread;
};

/* The connection's own thread sees the end of the stream, and closes it. */
static void cut(struct watch *watch)
{
    shutdown(watch->socket, SHUT_RDWR);
    watch->is_cut = true;
    watch->watchdog->live--;
}

static void *patrol(void *argument)
{
    struct watchdog *watchdog = argument;
    struct watch *watch;

    while (wakeup_wait(&watchdog->stopping, 0, clock_monotonic() + PATROL_MS)) {
        int64_t now = clock_monotonic();

        pthread_mutex_lock(&watchdog->lock);
        TAILQ_FOREACH (watch, &watchdog->watches, link)
            if (!watch->is_cut && watch->deadline < now)
                cut(watch);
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
    struct watch *watch = malloc(sizeof *watch), *oldest;

    if (!watch) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *watch = (struct watch){
        .watchdog = watchdog, .socket = socket, .deadline = fresh_deadline(watchdog)};
    pthread_mutex_lock(&watchdog->lock);
    TAILQ_INSERT_TAIL(&watchdog->watches, watch, link);
    watchdog->live++;
    TAILQ_FOREACH (oldest, &watchdog->watches, link) {
        if (watchdog->live <= watchdog->limits->connections)
            break;
        if (!oldest->is_cut && !oldest->is_trusted)
            cut(oldest);
    }
    pthread_mutex_unlock(&watchdog->lock);
    return watch;
}

void watch_close(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    TAILQ_REMOVE(&watch->watchdog->watches, watch, link);
    watch->watchdog->live -= !watch->is_cut;
    pthread_mutex_unlock(&watch->watchdog->lock);
    free(watch);
}

void watch_await_request(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    watch->deadline = fresh_deadline(watch->watchdog);
    watch->is_trusted = false;
    TAILQ_REMOVE(&watch->watchdog->watches, watch, link);
    TAILQ_INSERT_TAIL(&watch->watchdog->watches, watch, link);
    pthread_mutex_unlock(&watch->watchdog->lock);
}

void watch_trust(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    watch->is_trusted = true;
    pthread_mutex_unlock(&watch->watchdog->lock);
}

/* Time can be saved up only as far as these bytes need at the minimum rate. */
void watch_credit(struct watch *watch, size_t bytes)
{
    if (!watch)
        return;
    int64_t earned = (int64_t)(bytes * SECOND_MS / watch->watchdog->limits->client_rate);
    int64_t most = fresh_deadline(watch->watchdog);

    pthread_mutex_lock(&watch->watchdog->lock);
    watch->deadline = MIN(watch->deadline, most) + earned;
    pthread_mutex_unlock(&watch->watchdog->lock);
}

void watch_pause(struct watch *watch)
{
    if (!watch)
        return;
    pthread_mutex_lock(&watch->watchdog->lock);
    watch->deadline = NEVER;
    pthread_mutex_unlock(&watch->watchdog->lock);
}
