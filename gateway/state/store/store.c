#include "state/store/store.h"

#include "common/base/clock.h"
#include "common/base/embed.h"
#include "common/base/io.h"
#include "common/base/names.h"
#include "common/net/peer.h"
#include "state/store/driver.h"

/* migrations/NNNN-name.sql, in order. One that has been released never changes. */
extern const struct embedded_file migrations[];

static bool migrate(struct store *store, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    AUTO_JSON json_t *applied = NULL;
    const char *name;
    json_t *row;
    size_t i;

    if (!db_begin(store, &db, err) ||
        !db_run(
            db, err,
            "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at BIGINT)") ||
        !db_all(db, &applied, err, "SELECT name FROM migrations ORDER BY name"))
        return false;
    AUTO_JSON json_t *done = json_array();

    json_array_foreach (applied, i, row) {
        if (!embedded_find(migrations, name = json_get_text(row, "name")))
            return fail_as(err, ERROR_INVALID,
                           "this state was written by a newer Lazaret (migration %s). Upgrade "
                           "Lazaret to open it",
                           name);
        if (!json_push(done, json_string(name), err))
            return false;
    }
    for (const struct embedded_file *file = migrations; file->name; file++)
        if (!json_array_has_text(done, file->name) &&
            !(db_script(db, (const char *)file->bytes.ptr, err) &&
              db_run(db, err, "INSERT INTO migrations VALUES ($1, $2)", file->name, clock_now())))
            return fail_within(err, "migration %s", file->name);
    return db_commit(db, err);
}

static bool open_parts(const char *folder, const char *blobs_of, const struct shared_store *shared,
                       struct store **out, struct error *err)
{
    AUTO_STORE struct store *store = malloc(sizeof *store);

    if (!store)
        return fail_memory(err);
    *store = (struct store){
        .db_driver = shared->database_url ? &postgres_driver : &sqlite_driver,
        .blob_driver = shared->database_url ? &s3_driver : &folder_driver,
        .shared = *shared,
        .db_file = path_join(folder, STORE_DATABASE_FILE),
        .blob_folder = path_join(blobs_of, STORE_BLOB_FOLDER),
        .scratch = path_join(folder, "scratch"),
        .keyring = {shared->keys, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER},
        .cache.lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!(shared->database_url ? peer_prepare(err)
                               : io_make_folder(store->blob_folder.text, err)) ||
        !io_make_folder(store->scratch.text, err) || !migrate(store, err))
        return false;
    *out = TAKE(store);
    return true;
}

bool store_open(const char *folder, struct store **out, struct error *err)
{
    return store_open_over(folder, folder, out, err);
}

bool store_open_at(const char *folder, const struct shared_store *shared, struct store **out,
                   struct error *err)
{
    return open_parts(folder, folder, shared, out, err);
}

bool store_open_over(const char *folder, const char *blobs_of, struct store **out,
                     struct error *err)
{
    return open_parts(folder, blobs_of, &(struct shared_store){0}, out, err);
}

static void remove_stand_in(const char *folder)
{
    for (const char *const *suffix = NAMES("", "-wal", "-shm"); *suffix; suffix++)
        unlink(path_format("%s/" STORE_DATABASE_FILE "%s", folder, *suffix).text);
    rmdir(path_join(folder, "scratch").text);
    rmdir(folder);
}

bool store_open_read_only(const char *folder, const struct shared_store *shared, struct store **out,
                          struct error *err)
{
    const char *temporary = getenv("TMPDIR") ? getenv("TMPDIR") : "/var/tmp";
    struct path stand_in = path_join(temporary, "lazaret-XXXXXX");

    if (!mkdtemp(stand_in.text))
        return fail_errno(err, "%s is read-only, so TMPDIR must name a folder to work in: %s",
                          folder, temporary);
    if ((shared->database_url ||
         sqlite_copy(path_join(folder, STORE_DATABASE_FILE).text,
                     path_join(stand_in.text, STORE_DATABASE_FILE).text, err)) &&
        open_parts(stand_in.text, folder, shared, out, err)) {
        (*out)->stand_in = stand_in;
        return true;
    }
    remove_stand_in(stand_in.text);
    return false;
}

void store_close(struct store **store)
{
    AUTO_FREE struct store *closed = TAKE(*store);

    if (!closed)
        return;
    db_pool_close_idle(closed);
    if (closed->pinning)
        closed->db_driver->disconnect(closed->pinning);
    if (closed->stand_in.text[0])
        remove_stand_in(closed->stand_in.text);
    cache_free(&closed->cache);
    while (closed->idle_peer_count)
        peer_free(&closed->idle_peers[--closed->idle_peer_count]);
}

bool store_ping_database(struct store *store, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(store, &db, err) && db_run(db, err, "SELECT 1 FROM migrations LIMIT 1");
}

bool store_ping_blobs(struct store *store, struct error *err)
{
    return store->blob_driver->ping(store, err);
}

bool store_is_shared(const struct store *store)
{
    return store->db_driver != &sqlite_driver;
}

const char *store_scratch(const struct store *store)
{
    return store->scratch.text;
}

bool store_pin_files(struct store *store, json_t *written, json_t *read, struct error *err)
{
    return json_push(written, json_string(store->scratch.text), err) &&
           store->db_driver->pin_files(store, written, read, err);
}
