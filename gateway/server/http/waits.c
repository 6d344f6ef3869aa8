#include "server/http/waits.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "common/base/clock.h"

enum { HANG_UPS_AT_ONCE = 64 };

struct waits {
    struct store *store;
    atomic_bool is_closed;
    pthread_t thread;
    pthread_mutex_t lock; /* over the rest, and each wait's has_news and is_parked */
    LIST_HEAD(, wait) parked;
    int sockets; /* an epoll of theirs */
    int timer;
    int64_t timer_at;
};

static void set_timer(struct waits *room, int64_t when)
{
    room->timer_at = when;
    clock_set_timer(room->timer, when);
}

static void unpark(struct wait *wait, bool is_client_gone)
{
    epoll_ctl(wait->room->sockets, EPOLL_CTL_DEL, wait->socket, NULL);
    LIST_REMOVE(wait, link);
    wait->is_parked = false;
    wait->wake(wait->context, is_client_gone);
}

static void hear(void *context)
{
    struct wait *wait = context;
    struct waits *room = wait->room;

    pthread_mutex_lock(&room->lock);
    wait->has_news = true;
    if (wait->is_parked)
        unpark(wait, false);
    pthread_mutex_unlock(&room->lock);
}

bool wait_listen(struct wait *wait, const char *topic, int64_t ms)
{
    if (!wait->deadline)
        wait->deadline = clock_monotonic() + ms;
    wait_end(wait);
    if (wait->room->is_closed || clock_until(wait->deadline) == 0)
        return false;
    wait->has_news = false;
    wait->listener = (struct news_listener){.hear = hear, .context = wait};
    news_listen(wait->room->store, &wait->listener, topic);
    return true;
}

void wait_end(struct wait *wait)
{
    news_ignore(wait->room->store, &wait->listener);
}

void wait_park(struct wait *wait)
{
    struct epoll_event hang_up = {.events = EPOLLRDHUP, .data.ptr = wait};
    struct waits *room = wait->room;

    pthread_mutex_lock(&room->lock);
    wait->look_again_at = MIN(wait->look_again_at, wait->deadline);
    wait->is_parked = true;
    LIST_INSERT_HEAD(&room->parked, wait, link);
    if (wait->look_again_at < room->timer_at)
        set_timer(room, wait->look_again_at);
    /* A socket that cannot be watched only keeps its place until the deadline. */
    epoll_ctl(room->sockets, EPOLL_CTL_ADD, wait->socket, &hang_up);
    if (wait->has_news || room->is_closed)
        unpark(wait, false);
    pthread_mutex_unlock(&room->lock);
}

static void wake_those_due(struct waits *room, int64_t now)
{
    int64_t earliest = clock_monotonic() + HOUR_MS;

    for (struct wait *wait = LIST_FIRST(&room->parked), *next; wait; wait = next) {
        next = LIST_NEXT(wait, link);
        if (wait->look_again_at <= now)
            unpark(wait, false);
        else
            earliest = MIN(earliest, wait->look_again_at);
    }
    set_timer(room, earliest);
}

/* The events are read under the lock, so each is of a wait that is still parked. */
static void *attend(void *argument)
{
    struct waits *room = argument;
    struct pollfd alarms[] = {{room->timer, POLLIN, 0}, {room->sockets, POLLIN, 0}};
    struct epoll_event hang_ups[HANG_UPS_AT_ONCE];

    for (bool is_open = true; is_open;) {
        poll(alarms, COUNT(alarms), -1);
        pthread_mutex_lock(&room->lock);
        is_open = !room->is_closed;
        int count = epoll_wait(room->sockets, hang_ups, HANG_UPS_AT_ONCE, 0);

        for (int i = 0; i < count; i++)
            unpark(hang_ups[i].data.ptr, true);
        if (clock_until(room->timer_at) == 0 || !is_open)
            wake_those_due(room, is_open ? clock_monotonic() : INT64_MAX);
        pthread_mutex_unlock(&room->lock);
    }
    return NULL;
}

bool waits_start(struct store *store, struct waits **out, struct error *err)
{
    struct waits *room = malloc(sizeof *room);

    if (!room)
        return fail_memory(err);
    *room = (struct waits){store, .sockets = epoll_create1(EPOLL_CLOEXEC),
                           .timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
                           .timer_at = INT64_MAX};
    if (room->sockets < 0 || room->timer < 0 ||
        (errno = pthread_create(&room->thread, NULL, attend, room))) {
        error_set_errno(err, "start a thread");
        waits_free(room);
        return false;
    }
    *out = room;
    return true;
}

void waits_close(struct waits *room)
{
    if (!room)
        return;
    pthread_mutex_lock(&room->lock);
    room->is_closed = true;
    set_timer(room, 0);
    pthread_mutex_unlock(&room->lock);
    pthread_join(room->thread, NULL);
}

void waits_free(struct waits *room)
{
    if (room) {
        close_fd(&room->sockets);
        close_fd(&room->timer);
    }
    free(room);
}
