#include "cli/maintenance/migrate.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/maintenance/backup.h"
#include "cli/maintenance/folder.h"
#include "common/base/io.h"
#include "state/node/storage.h"
#include "state/store/upkeep.h"

/* The database's file goes first: while it is in place, no command opens the shared store. */
static bool set_aside(const char *state, struct error *err)
{
    const char *const *parts = NAMES(STORE_DATABASE_FILE, STORE_DATABASE_FILE "-wal",
                                     STORE_DATABASE_FILE "-shm", STORE_BLOB_FOLDER);
    struct path aside = path_join(state, MIGRATED_FOLDER);

    for (; *parts; parts++)
        if (rename(path_join(state, *parts).text, path_join(aside.text, *parts).text) < 0 &&
            errno != ENOENT)
            return fail_errno(err, "the state was copied, but %s could not be moved to %s", *parts,
                              aside.text);
    return true;
}

static bool copy_out(const char *state, const struct shared_store *shared, json_t **out,
                     struct error *err)
{
    AUTO_STORE struct store *embedded = NULL;
    AUTO_STORE struct store *target = NULL;

    return store_open(state, &embedded, err) && store_open_at(state, shared, &target, err) &&
           store_copy(embedded, target, false, out, err);
}

bool migrate_to_shared(const char *state, json_t **out, struct error *err)
{
    AUTO_CONFIG struct config config = {0};
    AUTO_CLOSE int lock = -1;
    struct shared_store shared;

    umask(077);
    if (!config_load(state, &config, err) || !storage_read(&config, NULL, &shared, err))
        return false;
    if (!shared.database_url)
        return fail_as(err, ERROR_INVALID, "first say where to: add `database` and `blobs` to %s",
                       config.document.file);
    if (!storage_has_embedded(&config))
        return fail_as(err, ERROR_INVALID, "%s has no embedded store to migrate", state);
    return storage_lock(state, &lock, err) &&
           folder_make_empty(path_join(state, MIGRATED_FOLDER).text, err) &&
           copy_out(state, &shared, out, err) && set_aside(state, err);
}
