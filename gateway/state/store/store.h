/* store.h: where state lives: a database, and blobs named by their digest.
 *
 * Callers use db.h and blob.h, and never learn which drivers (driver.h) are behind them. */
#pragma once

#include "common/base/json.h"

struct store;
struct s3_keys;

/* Where the blob store's keys come from. It is asked by one thread at a time. */
struct key_source {
    bool (*fetch)(const void *context, struct s3_keys *out, struct error *err);
    const void *context;
};

/* The embedded store's two parts, within its folder. */
#define STORE_DATABASE_FILE "lazaret.db"
#define STORE_BLOB_FOLDER "blobs"

/* PostgreSQL and S3. Its text is borrowed for the store's life. */
struct shared_store {
    const char *database_url; /* NULL for the embedded store, with all the rest */
    const char *password;     /* or NULL */
    const char *endpoint, *bucket, *prefix, *region;
    const char *ca_pem, *proxy, *proxy_login, *encryption, *kms_key; /* each may be NULL */
    struct key_source keys;
};

/* Opens the embedded store in a state folder, and brings its schema up to date. */
MUST_USE bool store_open(const char *folder, struct store **out, struct error *err);
/* The same for whichever store `shared` names. Call it before starting a thread. */
MUST_USE bool store_open_at(const char *folder, const struct shared_store *shared,
                            struct store **out, struct error *err);
/* The embedded database in `folder`, with the blobs of another, which are only read. */
MUST_USE bool store_open_over(const char *folder, const char *blobs_of, struct store **out,
                              struct error *err);
/* For a folder that cannot be written. The embedded database is then a copy under TMPDIR, which
 * goes when the store is closed, so nothing that is written to it lasts. */
MUST_USE bool store_open_read_only(const char *folder, const struct shared_store *shared,
                                   struct store **out, struct error *err);
/* Every connection must have been released. */
void store_close(struct store **store);
#define AUTO_STORE AUTO(store_close)

/* Whether other nodes may be using it too. */
bool store_is_shared(const struct store *store);

/* Whether each answers. A bucket must also have taken an upload since it last refused one. */
MUST_USE bool store_ping_database(struct store *store, struct error *err);
MUST_USE bool store_ping_blobs(struct store *store, struct error *err);

/* A folder on this node's disk, for files with no name. */
const char *store_scratch(const struct store *store);

/* For a process that is about to confine itself: adds the paths that the store will open to two
 * arrays. The database's files then stay the same ones until the store is closed. */
MUST_USE bool store_pin_files(struct store *store, json_t *written, json_t *read,
                              struct error *err);

/* Refuses a URL that libpq cannot read, or that holds a password. */
MUST_USE bool store_check_url(const char *database_url, struct error *err);
