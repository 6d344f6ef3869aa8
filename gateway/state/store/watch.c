/* Hearing of other nodes' commits. */
#include <poll.h>
#include <sys/eventfd.h>

#include "state/store/driver.h"

/* A burst of commits is one call, and so costs those who wait one look. */
enum { GATHER_MS = 20, RECONNECT_MS = 500 };

struct store_watch {
    struct store *store;
    void (*changed)(void *context);
    void *context;
    int stop;
    pthread_t thread;
    bool has_thread;
};

static bool is_stopped_within(const struct store_watch *watch, int ms)
{
    return poll(&(struct pollfd){watch->stop, POLLIN, 0}, 1, ms) > 0;
}

/* The first call stands for whatever was missed while there was no connection. */
static void follow(const struct store_watch *watch, void *connection, int socket)
{
    struct pollfd waits[] = {{socket, POLLIN, 0}, {watch->stop, POLLIN, 0}};

    while (postgres_drain_notices(connection)) {
        watch->changed(watch->context);
        if (is_stopped_within(watch, GATHER_MS))
            return;
        poll(waits, COUNT(waits), -1);
    }
}

static void *run(void *argument)
{
    const struct store_watch *watch = argument;

    do {
        struct error ignored; /* requests and runners report an outage */
        void *connection;
        int socket;

        if (!postgres_driver.connect(watch->store, &connection, &ignored))
            continue;
        if (postgres_listen(connection, &socket, &ignored))
            follow(watch, connection, socket);
        postgres_driver.disconnect(connection);
    } while (!is_stopped_within(watch, RECONNECT_MS));
    return NULL;
}

bool store_watch(struct store *store, void (*changed)(void *context), void *context,
                 struct store_watch **out, struct error *err)
{
    if (!store_is_shared(store))
        return true;
    struct store_watch *watch = *out = malloc(sizeof *watch);

    if (!watch)
        return fail_memory(err);
    *watch = (struct store_watch){store, changed, context, .stop = eventfd(0, EFD_CLOEXEC)};
    if (watch->stop < 0 || (errno = pthread_create(&watch->thread, NULL, run, watch)))
        return fail_errno(err, "start a thread");
    watch->has_thread = true;
    return true;
}

void store_unwatch(struct store_watch **watch)
{
    if (!*watch)
        return;
    if ((*watch)->has_thread) {
        eventfd_write((*watch)->stop, 1);
        pthread_join((*watch)->thread, NULL);
    }
    close_fd(&(*watch)->stop);
    free(TAKE(*watch));
}
