/* driver.h: what a database and a blob store must provide. Private to this folder. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/path.h"
#include "state/store/blob.h"
#include "state/store/keyring.h"
#include "state/store/news.h"

enum { DB_MAX_COLUMNS = 64 };
#define DB_VALUE_MAX_BYTES (64 * MIB)

struct db_cell {
    const char *column;
    const char *text; /* NULL for SQL's NULL */
    bool is_integer, was_packed;
};

/* Room for a text for each argument or column. It starts zeroed. */
struct db_texts {
    struct buffer at[DB_MAX_COLUMNS];
    size_t count;
};

void db_texts_free(struct db_texts *texts);
struct buffer *db_texts_add(struct db_texts *texts);

MUST_USE bool value_pack(struct slice text, struct buffer *out, struct error *err);
MUST_USE bool value_unpack(struct slice packed, struct buffer *out, struct error *err);

/* Its cells are borrowed for the call, during which it may not use the same connection. */
struct db_visitor {
    bool (*visit)(void *context, const struct db_cell *cells, size_t count, struct error *err);
    void *context;
};

/* An argument of the kind DB_JSON comes as `text`, and takes its type from where it is used. */
struct db_statement {
    const char *sql;
    const struct db_value *args;
    size_t count;
    bool is_slow;  /* it may go over a whole table, so a long silence is no outage */
    bool is_fixed; /* `sql` lasts as long as the program. Only such a one may lag */
    bool may_lag;  /* it need not be waited for, and may fail a later statement instead */
};

struct db_driver {
    bool (*connect)(const struct store *store, void **connection, struct error *err);
    void (*disconnect)(void *connection);
    /* Whether an idle connection is worth using again. */
    bool (*is_sound)(void *connection);
    /* `visitor` may be NULL. */
    bool (*query)(void *connection, const struct db_statement *statement,
                  const struct db_visitor *visitor, struct error *err);
    bool (*script)(void *connection, const char *sql, bool is_slow, struct error *err);
    /* Brackets the part of a transaction in which references need not hold yet. */
    bool (*defer_references)(void *connection, bool deferred, struct error *err);
    /* The driver's part of store_pin_files. */
    bool (*pin_files)(struct store *store, json_t *written, json_t *read, struct error *err);

    const char *begin, *begin_snapshot;
    /* These four are NULL if there can be only one writer, in one process. */
    const char *begin_beside, *begin_unguarded;
    const char *lock;     /* of the number $1 */
    const char *announce; /* the topic $1 */
    const char *tables;   /* a query for the `name` of each */
    const char *damage;   /* a query for each `problem` that the engine finds in itself, or NULL */
};

/* The name that a blob's bytes have in a driver: its digest in hex, and ".N" for a generation
 * above zero. */
struct object {
    char name[2 * DIGEST_BYTES + 22];
};

struct object_visitor {
    bool (*visit)(void *context, const char *name, int64_t written_at, struct error *err);
    void *context;
};

/* A missing object is ERROR_NOT_FOUND. The caller verifies whatever it reads. */
struct blob_driver {
    /* Durable when it returns. `fd` is a scratch file. */
    bool (*put)(struct store *store, const struct object *object, int fd, struct error *err);
    /* Gives a regular file. */
    bool (*open)(struct store *store, const struct object *object, int *fd, struct error *err);
    bool (*size)(struct store *store, const struct object *object, uint64_t *size,
                 struct error *err);
    /* Fills the empty `out` with exactly `len` bytes, more than none. */
    bool (*read)(struct store *store, const struct object *object, uint64_t offset, size_t len,
                 struct buffer *out, struct error *err);
    /* Succeeds if it is gone already. */
    bool (*remove)(struct store *store, const struct object *object, struct error *err);
    bool (*list)(struct store *store, const struct object_visitor *visitor, struct error *err);
    bool (*ping)(struct store *store, struct error *err);
};

extern const struct db_driver sqlite_driver, postgres_driver;
extern const struct blob_driver folder_driver, s3_driver;

struct cache {
    pthread_mutex_t lock;
    struct cache_entry *newest;
    size_t count, bytes;
};

void cache_free(struct cache *cache);

enum { POOL_CONNECTIONS = 16, NEWS_SHELVES = 1024, MAX_IDLE_PEERS = 8 };

struct db_loan {
    void *connection;
    pthread_t borrower;
    LIST_ENTRY(db_loan) link;
};

/* It starts zeroed. */
struct db_pool {
    pthread_mutex_t lock;
    pthread_cond_t returned, writer_left;
    void *idle[POOL_CONNECTIONS];
    LIST_HEAD(, db_loan) lent;
    size_t idle_count, lent_count;
    bool has_writer;
};

MUST_USE bool db_pool_borrow(struct store *store, struct db_loan *loan, struct error *err);
void db_pool_return(struct store *store, struct db_loan *loan, bool is_clean);
void db_pool_close_idle(struct store *store);
/* Writers who exclude each other queue here, and not on the engine's busy timer. */
MUST_USE bool db_pool_enter_alone(struct db_pool *pool, struct error *err);
void db_pool_leave(struct db_pool *pool);

/* It starts zeroed. */
struct news {
    pthread_mutex_t lock;
    LIST_HEAD(, news_listener) shelves[NEWS_SHELVES]; /* by the hash of their topic */
};

/* To this node's listeners. NULL stands for every topic. */
void news_spread(struct store *store, const char *topic);

struct store {
    const struct db_driver *db_driver;
    const struct blob_driver *blob_driver;
    struct shared_store shared;
    struct path db_file, blob_folder, scratch;
    struct path stand_in; /* the temporary folder of store_open_read_only, or empty */
    struct db_pool pool;
    struct news news;
    void *pinning;              /* a connection that is closed last, or NULL */
    pthread_mutex_t peers_lock; /* over the next two */
    struct peer *idle_peers[MAX_IDLE_PEERS];
    size_t idle_peer_count;
    struct keyring keyring;
    atomic_bool takes_uploads; /* the bucket took the last one */
    struct cache cache;
    atomic_bool is_shelf_synced[UINT8_MAX + 1]; /* each subfolder of blob_folder */
};

struct store *db_store(const struct db *db);

/* May be slow. */
MUST_USE bool db_script(struct db *db, const char *sql, struct error *err);
MUST_USE bool db_visit(struct db *db, const struct db_statement *statement,
                       const struct db_visitor *visitor, struct error *err);
MUST_USE bool db_defer_references(struct db *db, bool deferred, struct error *err);

/* Copies a database as of one moment, and writes nothing beside it. */
MUST_USE bool sqlite_copy(const char *from, const char *to, struct error *err);

/* Has the connection told of every announcement. Returns its socket. */
MUST_USE bool postgres_listen(void *connection, int *socket, struct error *err);
/* Passes on what has come. False if the connection is lost. */
MUST_USE bool postgres_take_news(void *connection, struct store *store,
                                 void (*spread)(struct store *store, const char *topic));

struct object object_of(const struct digest *digest, int64_t generation);
/* False for a name that object_of cannot give. */
MUST_USE bool object_parse(const char *name, struct digest *digest, int64_t *generation);
/* The generation in which to write these bytes now. */
MUST_USE bool generation_for(struct db *db, const struct digest *digest, int64_t *out,
                             struct error *err);
/* Queues an object that no row names for blob_sweep, and sees to it that none ever will. */
MUST_USE bool object_retire(struct db *db, const struct digest *digest, int64_t generation,
                            struct error *err);
