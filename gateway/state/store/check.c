/* The store against itself. */
#include "state/store/upkeep.h"
#include "state/store/walk.h"

bool store_check_database(struct store *store, json_t **out, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!store->db_driver->damage)
        return (*out = json_array()) || fail_memory(err);
    return db_connect(store, &db, err) && db_query(db, out, err, store->db_driver->damage, NULL, 0);
}

struct survey {
    struct store *store;
    struct db *db;
    int64_t blobs, bytes;
    json_t *damaged;
};

/* As a download would read it, so the row's chunk digests are checked too. */
static bool read_through(struct store *store, const struct digest *digest, struct error *err)
{
    AUTO(blob_reader_close) struct blob_reader *reader = NULL;
    AUTO_HASHER struct hasher hasher = {0};
    struct digest found;
    struct slice bytes;

    if (!blob_reader_open(store, digest_format(digest).text, &reader, err))
        return false;
    for (uint64_t at = 0; at < blob_reader_size(reader); at += bytes.len) {
        if (!blob_reader_at(reader, at, &bytes, err))
            return false;
        hasher_add(&hasher, bytes);
    }
    return hasher_finish(&hasher, &found, err) &&
           (digest_equal(&found, digest) || fail(err, "its row describes other bytes"));
}

static bool check_blob(void *context, const json_t *row, const struct digest *digest,
                       struct error *err)
{
    struct survey *survey = context;
    bool is_named;

    survey->blobs++;
    survey->bytes += json_get_int(row, "size");
    if (read_through(survey->store, digest, err))
        return true;
    struct error cause = *err;

    return is_damage(&cause) &&
           object_is_named(survey->db, digest, json_get_int(row, "generation"), &is_named, err) &&
           (!is_named || json_push(survey->damaged,
                                   json_pack("{ss ss}", "digest", digest_format(digest).text,
                                             "problem", cause.text),
                                   err));
}

bool store_check_blobs(struct store *store, json_t **out, struct error *err)
{
    AUTO_JSON json_t *damaged = json_array();
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err))
        return false;
    struct survey survey = {store, db, .damaged = damaged};

    if (!blobs_walk(db, check_blob, &survey, err))
        return false;
    *out = json_pack("{sI sI sO}", "blobs", (json_int_t)survey.blobs, "bytes",
                     (json_int_t)survey.bytes, "damaged", damaged);
    return *out || fail_memory(err);
}

struct hunt {
    struct store *store;
    int64_t prune_before, left, pruned;
};

static bool prune(struct hunt *hunt, const struct digest *digest, int64_t generation,
                  struct error *err)
{
    AUTO_DB struct db *db = NULL;
    bool is_named;

    if (!db_begin(hunt->store, &db, err) ||
        !object_is_named(db, digest, generation, &is_named, err))
        return false;
    hunt->pruned += !is_named;
    return is_named || (object_retire(db, digest, generation, err) && db_commit(db, err));
}

/* What does not have a blob's name is not ours to count or to delete. */
static bool check_object(void *context, const char *name, int64_t written_at, struct error *err)
{
    struct hunt *hunt = context;
    AUTO_DB struct db *db = NULL;
    struct digest digest;
    int64_t generation;
    bool is_named;

    if (!object_parse(name, &digest, &generation))
        return true;
    if (!db_connect(hunt->store, &db, err) ||
        !object_is_named(db, &digest, generation, &is_named, err))
        return false;
    if (!is_named && written_at < hunt->prune_before)
        return prune(hunt, &digest, generation, err);
    hunt->left += !is_named;
    return true;
}

bool store_find_strays(struct store *store, int64_t prune_before, int64_t *left, int64_t *pruned,
                       struct error *err)
{
    struct hunt hunt = {store, .prune_before = prune_before};

    if (!store->blob_driver->list(store, &(struct object_visitor){check_object, &hunt}, err))
        return false;
    *left = hunt.left;
    *pruned = hunt.pruned;
    return !hunt.pruned || blob_sweep(store, err);
}
