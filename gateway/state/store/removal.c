/* Removing blobs while any node may be writing the same bytes.
 *
 * No deletion can be taken back, or be made part of a transaction, so an object that is removed
 * must never be used again. Its name therefore has a generation. A removal moves the generation of
 * its digest's group on, later writers use the new name, and blob_record refuses one who wrote
 * under the old. Groups keep the table small, and keep no digest of what was disposed of. */
#include <inttypes.h>
#include <stdio.h>

#include "common/crypto/encoding.h"
#include "state/store/driver.h"

enum { SWEEP_BATCH = 256 };

struct object object_of(const struct digest *digest, int64_t generation)
{
    struct object object;

    if (generation)
        snprintf(object.name, sizeof object.name, "%.64s.%" PRId64, digest_hex(digest).text,
                 generation);
    else
        snprintf(object.name, sizeof object.name, "%.64s", digest_hex(digest).text);
    return object;
}

bool object_parse(const char *name, struct digest *digest, int64_t *generation)
{
    struct slice rest = slice_text(name), hex;
    uint64_t number = 0;

    if ((slice_split(&rest, '.', &hex) && !slice_to_u64(rest, &number)) || number > INT64_MAX ||
        !hex_decode(hex, digest->bytes, sizeof digest->bytes))
        return false;
    *generation = (int64_t)number;
    return strcmp(object_of(digest, *generation).name, name) == 0;
}

static int64_t group_of(const struct digest *digest)
{
    return digest->bytes[0] << 8 | digest->bytes[1];
}

bool generation_for(struct db *db, const struct digest *digest, int64_t *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "SELECT COALESCE((SELECT generation FROM blobs WHERE digest = $1),"
                " (SELECT generation FROM blob_groups WHERE id = $2), 0) AS generation",
                digest_format(digest).text, group_of(digest)))
        return false;
    *out = json_get_int(row, "generation");
    return true;
}

bool object_retire(struct db *db, const struct digest *digest, int64_t generation,
                   struct error *err)
{
    struct object object = object_of(digest, generation);

    return db_run(db, err,
                  "INSERT INTO blob_groups (id, generation) VALUES ($1, $2 + 1) ON CONFLICT (id)"
                  " DO UPDATE SET generation = excluded.generation"
                  " WHERE blob_groups.generation < excluded.generation",
                  group_of(digest), generation) &&
           db_run(db, err, "INSERT INTO blob_trash (object) VALUES ($1) ON CONFLICT DO NOTHING",
                  object.name);
}

bool blob_remove(struct db *db, const char *name, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    struct digest digest;

    if (!digest_parse(name, &digest))
        return fail(err, "a blob's name is malformed");
    return db_one(db, &row, err, "DELETE FROM blobs WHERE digest = $1 RETURNING generation",
                  name) &&
           (!row || object_retire(db, &digest, json_get_int(row, "generation"), err));
}

static bool sweep_batch(struct store *store, size_t *count, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    json_t *row;
    size_t i;

    if (!db_connect(store, &db, err) ||
        !db_all(db, &rows, err, "SELECT object FROM blob_trash LIMIT $1", SWEEP_BATCH))
        return false;
    db_release(&db);
    if ((*count = json_array_size(rows)) == 0)
        return true;
    json_array_foreach (rows, i, row) {
        struct digest digest;
        int64_t generation;

        if (!object_parse(json_get_text(row, "object"), &digest, &generation))
            return fail(err, "a blob's name is malformed");
        struct object object = object_of(&digest, generation);

        if (!store->blob_driver->remove(store, &object, err))
            return false;
    }
    if (!db_begin_on(store, "trash", &db, err))
        return false;
    json_array_foreach (rows, i, row)
        if (!db_run(db, err, "DELETE FROM blob_trash WHERE object = $1",
                    json_get_text(row, "object")))
            return false;
    return db_commit(db, err);
}

bool blob_sweep(struct store *store, struct error *err)
{
    for (size_t count = SWEEP_BATCH; count == SWEEP_BATCH;)
        if (!sweep_batch(store, &count, err))
            return false;
    return true;
}
