/* batch.h: many small writes in one commit.
 *
 * A commit waits for the disk. Callers who arrive meanwhile share the next one, and each still
 * returns only once its own work is durable. */
#pragma once

#include <pthread.h>

#include "state/store/db.h"

/* It starts zeroed. */
struct batch {
    pthread_mutex_t lock;
    struct batch_item *first, *last;
    bool has_leader;
};

/* Runs in a transaction of db_begin_on, beside no other batch, perhaps on another caller's thread.
 * If it fails, only its own writes are undone. */
typedef bool batch_fn(struct db *db, void *context, struct error *err);

MUST_USE bool batch_commit(struct batch *batch, struct store *store, batch_fn *work, void *context,
                           struct error *err);
