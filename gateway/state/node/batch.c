#include "state/node/batch.h"

#include <semaphore.h>

/* On its caller's stack, and gone as soon as it is woken. */
struct batch_item {
    batch_fn *work;
    void *context;
    struct error *err;
    enum { ITEM_WAITING, ITEM_FAILED, ITEM_DONE } outcome;
    sem_t woken; /* with an outcome, or to lead the next commit */
    struct batch_item *next;
};

static bool run_item(struct db *db, struct batch_item *item, struct error *err)
{
    if (!db_savepoint(db, err))
        return false;
    if (!item->work(db, item->context, item->err))
        item->outcome = ITEM_FAILED;
    return db_savepoint_end(db, item->outcome != ITEM_FAILED, err);
}

static void commit_items(struct store *store, struct batch_item *items)
{
    AUTO_DB struct db *db = NULL;
    struct error err;
    bool committed = db_begin_on(store, "batch", &db, &err);

    for (struct batch_item *item = items; committed && item; item = item->next)
        committed = run_item(db, item, &err);
    committed = committed && db_commit(db, &err);
    for (struct batch_item *item = items; item; item = item->next) {
        if (item->outcome == ITEM_FAILED)
            continue;
        item->outcome = committed ? ITEM_DONE : ITEM_FAILED;
        if (!committed)
            *item->err = err;
    }
}

/* The leader is the first in line. It commits for all who wait, and passes the lead on. */
static void lead(struct batch *batch, struct store *store)
{
    pthread_mutex_lock(&batch->lock);
    struct batch_item *items = TAKE(batch->first);

    pthread_mutex_unlock(&batch->lock);
    commit_items(store, items);
    pthread_mutex_lock(&batch->lock);
    if ((batch->has_leader = batch->first != NULL))
        sem_post(&batch->first->woken);
    pthread_mutex_unlock(&batch->lock);
    for (struct batch_item *item = items ? items->next : NULL, *next; item; item = next) {
        next = item->next;
        sem_post(&item->woken);
    }
}

bool batch_commit(struct batch *batch, struct store *store, batch_fn *work, void *context,
                  struct error *err)
{
    struct batch_item item = {work, context, err, .outcome = ITEM_WAITING};

    sem_init(&item.woken, 0, 0);
    pthread_mutex_lock(&batch->lock);
    *(batch->first ? &batch->last->next : &batch->first) = &item;
    batch->last = &item;
    bool must_wait = batch->has_leader;

    batch->has_leader = true;
    pthread_mutex_unlock(&batch->lock);
    if (must_wait)
        TEMP_FAILURE_RETRY(sem_wait(&item.woken));
    if (item.outcome == ITEM_WAITING)
        lead(batch, store);
    sem_destroy(&item.woken);
    return item.outcome == ITEM_DONE;
}
