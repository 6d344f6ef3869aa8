/* A node's connections to the database. However many threads want one, it keeps to a few. */
#include "common/base/clock.h"
#include "state/store/driver.h"

/* After so long a thread makes one more, since those that are lent may be waiting for a lock. */
#define PATIENCE_MS SECOND_MS
#define WRITER_PATIENCE_MS (30 * SECOND_MS)

/* A thread that waited for a second connection could be waiting for its own first. */
static bool must_wait(const struct db_pool *pool)
{
    const struct db_loan *loan;

    if (pool->lent_count < POOL_CONNECTIONS)
        return false;
    LIST_FOREACH (loan, &pool->lent, link)
        if (pthread_equal(loan->borrower, pthread_self()))
            return false;
    return true;
}

static void *take_idle(struct db_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    void *connection = pool->idle_count ? pool->idle[--pool->idle_count] : NULL;

    pthread_mutex_unlock(&pool->lock);
    return connection;
}

bool db_pool_borrow(struct store *store, struct db_loan *loan, struct error *err)
{
    int64_t deadline = clock_monotonic() + PATIENCE_MS;
    struct db_pool *pool = &store->pool;

    pthread_mutex_lock(&pool->lock);
    while (must_wait(pool) && clock_await(&pool->returned, &pool->lock, deadline))
        continue;
    loan->borrower = pthread_self();
    LIST_INSERT_HEAD(&pool->lent, loan, link);
    pool->lent_count++;
    pthread_mutex_unlock(&pool->lock);
    while ((loan->connection = take_idle(pool))) {
        if (store->db_driver->is_sound(loan->connection))
            return true;
        store->db_driver->disconnect(loan->connection);
    }
    if (store->db_driver->connect(store, &loan->connection, err))
        return true;
    db_pool_return(store, loan, false);
    return false;
}

void db_pool_return(struct store *store, struct db_loan *loan, bool is_clean)
{
    struct db_pool *pool = &store->pool;

    pthread_mutex_lock(&pool->lock);
    if (is_clean && pool->idle_count < POOL_CONNECTIONS)
        pool->idle[pool->idle_count++] = TAKE(loan->connection);
    LIST_REMOVE(loan, link);
    pool->lent_count--;
    pthread_cond_signal(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
    if (loan->connection)
        store->db_driver->disconnect(TAKE(loan->connection));
}

void db_pool_close_idle(struct store *store)
{
    for (void *connection; (connection = take_idle(&store->pool));)
        store->db_driver->disconnect(connection);
}

bool db_pool_enter_alone(struct db_pool *pool, struct error *err)
{
    int64_t deadline = clock_monotonic() + WRITER_PATIENCE_MS;

    pthread_mutex_lock(&pool->lock);
    while (pool->has_writer && clock_await(&pool->writer_left, &pool->lock, deadline))
        continue;
    bool is_free = !pool->has_writer;

    pool->has_writer = true;
    pthread_mutex_unlock(&pool->lock);
    return is_free || fail_as(err, ERROR_UNAVAILABLE, "the database is too busy");
}

void db_pool_leave(struct db_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->has_writer = false;
    pthread_cond_signal(&pool->writer_left);
    pthread_mutex_unlock(&pool->lock);
}
