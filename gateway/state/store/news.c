#include "state/store/news.h"

#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "state/store/driver.h"

enum { RECONNECT_MS = 500 };

static size_t shelf_of(const char *topic)
{
    return slice_hash(slice_text(topic)) % NEWS_SHELVES;
}

void news_listen(struct store *store, struct news_listener *listener, const char *topic)
{
    news_ignore(store, listener);
    pthread_mutex_lock(&store->news.lock);
    snprintf(listener->topic.text, sizeof listener->topic.text, "%s", topic);
    if (topic[0])
        LIST_INSERT_HEAD(&store->news.shelves[shelf_of(listener->topic.text)], listener, link);
    pthread_mutex_unlock(&store->news.lock);
}

void news_ignore(struct store *store, struct news_listener *listener)
{
    if (!listener->topic.text[0])
        return;
    pthread_mutex_lock(&store->news.lock);
    LIST_REMOVE(listener, link);
    listener->topic.text[0] = '\0';
    pthread_mutex_unlock(&store->news.lock);
}

void news_spread(struct store *store, const char *topic)
{
    size_t first = topic ? shelf_of(topic) : 0, end = topic ? first + 1 : NEWS_SHELVES;
    struct news_listener *listener;

    pthread_mutex_lock(&store->news.lock);
    for (size_t i = first; i < end; i++)
        LIST_FOREACH (listener, &store->news.shelves[i], link)
            if (!topic || strcmp(listener->topic.text, topic) == 0)
                listener->hear(listener->context);
    pthread_mutex_unlock(&store->news.lock);
}

struct news_feed {
    struct store *store;
    int stop;
    pthread_t thread;
    bool has_thread;
};

static void follow(const struct news_feed *feed, void *connection, int socket)
{
    struct pollfd waits[] = {{socket, POLLIN, 0}, {feed->stop, POLLIN, 0}};

    /* Anything may have been missed while there was no connection. */
    news_spread(feed->store, NULL);
    while (!waits[1].revents && postgres_take_news(connection, feed->store, news_spread))
        poll(waits, COUNT(waits), -1);
}

static void *run(void *argument)
{
    const struct news_feed *feed = argument;

    do {
        struct error ignored; /* requests and runners report an outage */
        void *connection;
        int socket;

        if (!postgres_driver.connect(feed->store, &connection, &ignored))
            continue;
        if (postgres_listen(connection, &socket, &ignored))
            follow(feed, connection, socket);
        postgres_driver.disconnect(connection);
    } while (poll(&(struct pollfd){feed->stop, POLLIN, 0}, 1, RECONNECT_MS) <= 0);
    return NULL;
}

bool news_feed_start(struct store *store, struct news_feed **out, struct error *err)
{
    if (!store->db_driver->announce)
        return true;
    struct news_feed *feed = *out = malloc(sizeof *feed);

    if (!feed)
        return fail_memory(err);
    *feed = (struct news_feed){store, .stop = eventfd(0, EFD_CLOEXEC)};
    if (feed->stop < 0 || (errno = pthread_create(&feed->thread, NULL, run, feed)))
        return fail_errno(err, "start a thread");
    feed->has_thread = true;
    return true;
}

void news_feed_stop(struct news_feed **feed)
{
    if (!*feed)
        return;
    if ((*feed)->has_thread) {
        eventfd_write((*feed)->stop, 1);
        pthread_join((*feed)->thread, NULL);
    }
    close_fd(&(*feed)->stop);
    free(TAKE(*feed));
}
