/* driver.h: what a database and a blob store must provide. Private to this folder. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "common/base/path.h"
#include "state/store/blob.h"
#include "state/store/keyring.h"

enum { DB_MAX_COLUMNS = 64 };

struct db_cell {
    const char *column;
    const char *text; /* NULL for SQL's NULL */
    bool is_integer;
};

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
    bool is_slow; /* it may go over a whole table, so a long silence is no outage */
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

    const char *begin;        /* a transaction that excludes every other of its kind */
    const char *begin_beside; /* NULL if there can be only one writer */
    const char *begin_snapshot;
    const char *tables; /* a query for the `name` of each */
    const char *damage; /* a query for each `problem` that the engine finds in itself, or NULL */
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

enum { MAX_IDLE_PEERS = 8 };

struct store {
    const struct db_driver *db_driver;
    const struct blob_driver *blob_driver;
    struct shared_store shared;
    struct path db_file, blob_folder, scratch;
    pthread_mutex_t pool_lock; /* over both kinds of idle connection */
    void *pinning;             /* a connection that is closed last, or NULL */
    struct db *idle;
    size_t idle_count;
    struct peer *idle_peers[MAX_IDLE_PEERS];
    size_t idle_peer_count;
    struct keyring keyring;
    atomic_bool takes_uploads;  /* the bucket took the last one */
    pthread_mutex_t write_lock; /* this process's writers queue here, and not on a busy timer */
    struct cache cache;
    atomic_bool is_shelf_synced[UINT8_MAX + 1]; /* each subfolder of blob_folder */
};

struct store *db_store(const struct db *db);

/* May be slow. */
MUST_USE bool db_script(struct db *db, const char *sql, struct error *err);
MUST_USE bool db_visit(struct db *db, const struct db_statement *statement,
                       const struct db_visitor *visitor, struct error *err);
MUST_USE bool db_defer_references(struct db *db, bool deferred, struct error *err);
void db_close_idle(struct store *store);

/* Has the connection told of every commit. Returns its socket. */
MUST_USE bool postgres_listen(void *connection, int *socket, struct error *err);
/* Reads what has come. False if the connection is lost. */
MUST_USE bool postgres_drain_notices(void *connection);

struct object object_of(const struct digest *digest, int64_t generation);
/* False for a name that object_of cannot give. */
MUST_USE bool object_parse(const char *name, struct digest *digest, int64_t *generation);
/* The generation in which to write these bytes now. */
MUST_USE bool generation_for(struct db *db, const struct digest *digest, int64_t *out,
                             struct error *err);
/* Queues an object that no row names for blob_sweep, and sees to it that none ever will. */
MUST_USE bool object_retire(struct db *db, const struct digest *digest, int64_t generation,
                            struct error *err);
