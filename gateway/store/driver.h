/* driver.h: what a database and a blob store must provide. Private to this folder. */
#pragma once

#include <linux/limits.h>
#include <pthread.h>

#include "crypto/digest.h"
#include "store/db.h"

struct db_driver {
    bool (*connect)(const char *location, void **connection, struct error *err);
    void (*disconnect)(void *connection);
    /* One statement. Each row goes to `rows`, unless that is NULL, by way of db_row_put. */
    bool (*query)(void *connection, const char *sql, const struct db_value *args, size_t count,
                  json_t *rows, struct error *err);
    bool (*script)(void *connection, const char *sql, struct error *err);
    const char *begin; /* starts a transaction that excludes every other writer */
};

struct blob_driver {
    /* Durable when it returns. `fd` is a scratch file. */
    bool (*put)(const char *location, int fd, const struct digest *digest, struct error *err);
    /* A regular file, whose contents the caller verifies. */
    bool (*open)(const char *location, const struct digest *digest, int *fd, struct error *err);
};

extern const struct db_driver sqlite_driver;
extern const struct blob_driver folder_driver;

struct store {
    const struct db_driver *db_driver;
    const struct blob_driver *blob_driver;
    char db_location[PATH_MAX], blob_location[PATH_MAX], scratch[PATH_MAX];
    pthread_mutex_t pool_lock;
    struct db *idle;
    size_t idle_count;
    pthread_mutex_t write_lock; /* this process's writers queue here, and not on a busy timer */
};

/* Adds a column to a row, and parses it if its name ends in _json. Takes `value` over. */
MUST_USE bool db_row_put(json_t *row, const char *column, json_t *value, struct error *err);

MUST_USE bool db_script(struct db *db, const char *sql, struct error *err);
void db_close_idle(struct store *store);
