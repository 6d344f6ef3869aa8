#include "cli/maintenance/backup.h"

#include <sys/stat.h>

#include "cli/maintenance/folder.h"
#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/crypto/digest.h"
#include "state/audit/audit.h"
#include "state/node/storage.h"
#include "state/store/upkeep.h"

#define MANIFEST_FILE "backup.json"
#define FILES_FOLDER "files"
#define MANIFEST_MAX_BYTES (64 * MIB)
enum { BACKUP_FORMAT = 1 };

/* The store, which is copied through its own interface, and what can be made again. */
static const char *const not_files[] = {
    STORE_DATABASE_FILE,
    STORE_DATABASE_FILE "-wal",
    STORE_DATABASE_FILE "-shm",
    STORE_BLOB_FOLDER,
    MIGRATED_FOLDER,
    "scratch",
    "cache",
    NULL,
};

static bool digest_database(const char *folder, struct digest_text *out, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    struct digest digest;
    uint64_t size;

    if (!io_open_path(path_join(folder, STORE_DATABASE_FILE).text, &fd, err) ||
        !io_size(fd, &size, err) || !digest_range(fd, 0, size, &digest, err))
        return false;
    *out = digest_format(&digest);
    return true;
}

/* Closing the store folds its write-ahead log into the database file, if the disk allows. */
static bool save_store(struct store *store, const char *folder, json_t **out, struct error *err)
{
    AUTO_STORE struct store *copy = NULL;

    if (!store_open(folder, &copy, err) || !store_copy(store, copy, true, out, err))
        return false;
    rmdir(store_scratch(copy));
    store_close(&copy);
    return access(path_join(folder, STORE_DATABASE_FILE "-wal").text, F_OK) < 0 ||
           fail_as(err, ERROR_UNAVAILABLE, "cannot finish the database in %s: is its disk full?",
                   folder);
}

static bool write_manifest(const char *folder, json_t *contents, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MANIFEST_MAX_BYTES);
    struct digest_text database;

    if (!digest_database(folder, &database, err))
        return false;
    AUTO_JSON json_t *manifest =
        json_pack("{si ss ss sO}", "format", BACKUP_FORMAT, "created_at",
                  clock_format(clock_now()).text, "database", database.text, "contents", contents);

    return json_write(manifest, &text, err) &&
           io_write_path(path_join(folder, MANIFEST_FILE).text, buffer_slice(&text), err);
}

static bool check_outside(const char *folder, const char *state, struct error *err)
{
    AUTO_FREE char *real = realpath(folder, NULL);

    if (!real)
        return fail_errno(err, "open %s", folder);
    return !slice_starts_with(slice_text(real), slice_text(path_join(state, "").text)) ||
           fail_as(err, ERROR_INVALID, "a backup must be outside the state folder");
}

/* The files come after the rows, so they hold every key and environment that a row names. */
bool backup_make(struct gateway *gateway, const char *folder, json_t **out, struct error *err)
{
    const char *state = gateway->config.state;
    struct path files = path_join(folder, FILES_FOLDER);

    if (!folder_make_empty(folder, err))
        return false;
    if (check_outside(folder, state, err) && save_store(gateway->store, folder, out, err) &&
        io_make_folder(files.text, err) && folder_copy(state, files.text, not_files, err) &&
        folder_sync(folder, err) && write_manifest(folder, *out, err))
        return true;
    folder_empty(folder);
    return false;
}

static bool read_manifest(const char *folder, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MANIFEST_MAX_BYTES);

    if (!io_read_path(path_join(folder, MANIFEST_FILE).text, &text, err) ||
        !json_parse(buffer_slice(&text), out, err))
        return fail_as(err, ERROR_INVALID, "%s is not a finished backup: %s", folder, err->text);
    return json_get_int(*out, "format") == BACKUP_FORMAT ||
           fail_as(err, ERROR_INVALID, "this backup needs a newer Lazaret");
}

/* Opening a database upgrades it, so a copy is opened and the backup is only read. */
static bool open_saved(const char *folder, const json_t *manifest, const char *work,
                       struct store **out, struct error *err)
{
    struct digest_text found;

    if (!io_make_folder(work, err) ||
        !folder_copy(folder, work, NAMES(STORE_BLOB_FOLDER, FILES_FOLDER), err) ||
        !digest_database(work, &found, err))
        return false;
    if (!json_text_is(json_object_get(manifest, "database"), found.text))
        return fail_as(err, ERROR_BAD_INPUT,
                       "the backup's database is damaged. Use another backup");
    return store_open_over(work, folder, out, err);
}

/* Whoever compares a log with a later checkpoint will find why they differ. */
static bool record_restore(struct store *store, const json_t *manifest, struct error *err)
{
    const char *made_at = json_get_text(manifest, "created_at");
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           audit_record_everywhere(db, "restored", ACTOR_CONSOLE,
                                   json_pack("{ss?}", "backup_at", made_at), err) &&
           db_commit(db, err);
}

static bool restore_store(const char *folder, const json_t *manifest, const char *state,
                          json_t **out, struct error *err)
{
    struct path work = path_join(state, "scratch/restore");
    AUTO_CONFIG struct config config = {0};
    AUTO_STORE struct store *saved = NULL;
    AUTO_STORE struct store *store = NULL;
    struct shared_store shared;

    if (!config_load(state, &config, err) || !storage_read(&config, NULL, &shared, err) ||
        !open_saved(folder, manifest, work.text, &saved, err) ||
        !store_open_at(state, &shared, &store, err) || !store_copy(saved, store, true, out, err))
        return false;
    store_close(&saved);
    folder_empty(work.text);
    rmdir(work.text);
    return record_restore(store, manifest, err);
}

static bool restore_files(const char *folder, const char *state, const char *configuration,
                          struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);

    return folder_copy(path_join(folder, FILES_FOLDER).text, state, not_files, err) &&
           (!configuration ||
            (io_read_path(configuration, &text, err) &&
             io_write_path(path_join(state, CONFIG_FILE).text, buffer_slice(&text), err)));
}

bool backup_restore(const char *folder, const char *state, const char *configuration, json_t **out,
                    struct error *err)
{
    struct path unfinished = path_join(state, STORAGE_UNFINISHED_FILE);
    AUTO_JSON json_t *manifest = NULL;
    AUTO_CLOSE int lock = -1;

    umask(077);
    if (!read_manifest(folder, &manifest, err) || !folder_make_empty(state, err) ||
        !storage_lock(state, &lock, err))
        return false;
    if (io_write_path(unfinished.text, SLICE(""), err) &&
        restore_files(folder, state, configuration, err) &&
        restore_store(folder, manifest, state, out, err) && folder_sync(state, err))
        return unlink(unfinished.text) == 0 || fail_errno(err, "remove %s", unfinished.text);
    folder_empty(state);
    return false;
}
