/* waits.h: requests that wait for news. A wait costs no thread and no database connection.
 *
 * Its handler listens, looks, and with nothing to say yet puts the answer off. It is called again
 * when there is news, or at the time that it named. If the client hangs up, the wait just ends. */
#pragma once

#include "state/store/news.h"

struct waits;

struct wait {
    /* For the handler. Times are monotonic. */
    int64_t deadline;      /* its own to keep from one call to the next; zero at first */
    int64_t look_again_at; /* it sets this in place of a response */

    /* The server sets these. `wake` runs on any thread, and must be quick. */
    struct waits *room;
    int socket;
    void (*wake)(void *context, bool is_client_gone);
    void *context;

    struct news_listener listener;
    bool has_news, is_parked;
    LIST_ENTRY(wait) link;
};

/* Whether the handler may put its answer off, in a wait of `ms` from when it first asked. If so, it
 * will be woken by whatever is announced on `topic` from now on. */
bool wait_listen(struct wait *wait, const char *topic, int64_t ms);

/* After the handler has set look_again_at. `wake` is called once, perhaps before this returns. */
void wait_park(struct wait *wait);
/* For one that is not parked. */
void wait_end(struct wait *wait);

MUST_USE bool waits_start(struct store *store, struct waits **out, struct error *err);
/* Wakes every wait, and allows no more. */
void waits_close(struct waits *room);
/* Every wait must have ended. */
void waits_free(struct waits *room);
