/* news.h: hearing that something has changed, on any node, without asking the database.
 *
 * A transaction announces a topic with db_announce, and whoever listens for that topic hears of it
 * after the commit. News says only that a new look is worth while: listen first, then look. */
#pragma once

#include <sys/queue.h>

#include "common/crypto/random.h"
#include "state/store/store.h"

/* Its owner sets the first two members, and zeroes the rest. */
struct news_listener {
    void (*hear)(void *context); /* on any thread. It must be quick, and not call this module */
    void *context;
    struct id topic; /* empty unless it listens */
    LIST_ENTRY(news_listener) link;
};

/* Listens for `topic` alone from now on. */
void news_listen(struct store *store, struct news_listener *listener, const char *topic);
/* Afterwards `hear` is not running, and is not called again. */
void news_ignore(struct store *store, struct news_listener *listener);

/* Brings other nodes' news, on a thread of its own. On the embedded store it does nothing. `*out`
 * needs news_feed_stop whatever the result. */
struct news_feed;

MUST_USE bool news_feed_start(struct store *store, struct news_feed **out, struct error *err);
void news_feed_stop(struct news_feed **feed);
