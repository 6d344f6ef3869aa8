#include "state/store/blob.h"

#include "common/base/clock.h"
#include "common/base/io.h"
#include "state/store/driver.h"

enum { HEX_BYTES = 2 * DIGEST_BYTES };
#define CHUNK_LIST_MAX_BYTES (64 * MIB)

void blob_free(struct blob *blob)
{
    buffer_free(&blob->chunks);
}

void blob_draft_free(struct blob_draft *draft)
{
    if (draft->store)
        close_fd(&draft->fd);
    hasher_free(&draft->whole);
    hasher_free(&draft->chunk);
    blob_free(&draft->blob);
    draft->store = NULL;
}

bool blob_draft_begin(struct store *store, struct blob_draft *draft, struct error *err)
{
    *draft = (struct blob_draft){store, -1, .blob.chunks = buffer_new(CHUNK_LIST_MAX_BYTES)};
    return io_scratch_file(store->scratch.text, &draft->fd, err);
}

static bool end_chunk(struct blob_draft *draft, struct error *err)
{
    struct digest digest;

    if (!hasher_finish(&draft->chunk, &digest, err))
        return false;
    buffer_add_text(&draft->blob.chunks, digest_hex(&digest).text);
    return buffer_ok(&draft->blob.chunks, err);
}

bool blob_draft_add(struct blob_draft *draft, struct slice bytes, struct error *err)
{
    if (!io_write(draft->fd, bytes, err))
        return fail_within(err, "store a blob");
    hasher_add(&draft->whole, bytes);
    while (bytes.len) {
        struct slice part =
            slice_head(bytes, BLOB_CHUNK_BYTES - draft->blob.size % BLOB_CHUNK_BYTES);

        hasher_add(&draft->chunk, part);
        draft->blob.size += part.len;
        bytes = slice_skip(bytes, part.len);
        if (draft->blob.size % BLOB_CHUNK_BYTES == 0 && !end_chunk(draft, err))
            return false;
    }
    return true;
}

bool blob_draft_finish(struct blob_draft *draft, struct error *err)
{
    struct store *store = draft->store;
    struct blob *blob = &draft->blob;
    AUTO_DB struct db *db = NULL;

    if ((blob->size % BLOB_CHUNK_BYTES && !end_chunk(draft, err)) ||
        !hasher_finish(&draft->whole, &blob->digest, err) || !db_connect(store, &db, err) ||
        !generation_for(db, &blob->digest, &blob->generation, err))
        return false;
    db_release(&db);
    struct object object = object_of(&blob->digest, blob->generation);

    blob->name = digest_format(&blob->digest);
    return store->blob_driver->put(store, &object, draft->fd, err);
}

bool blob_put_range(struct store *store, int fd, uint64_t offset, uint64_t len, struct blob *out,
                    struct error *err)
{
    AUTO(blob_draft_free) struct blob_draft draft = {0};
    uint8_t block[128 * KIB];

    if (!blob_draft_begin(store, &draft, err))
        return false;
    while (draft.blob.size < len) {
        size_t step = len - draft.blob.size < sizeof block ? len - draft.blob.size : sizeof block;

        if (!io_read_at(fd, block, step, offset + draft.blob.size, err) ||
            !blob_draft_add(&draft, slice_of(block, step), err))
            return false;
    }
    if (!blob_draft_finish(&draft, err))
        return false;
    *out = draft.blob;
    draft.blob = (struct blob){0};
    return true;
}

bool blob_put_file(struct store *store, int fd, struct blob *out, struct error *err)
{
    uint64_t size;

    return io_size(fd, &size, err) && blob_put_range(store, fd, 0, size, out, err);
}

bool blob_record(struct db *db, const struct blob *blob, struct error *err)
{
    struct buffer chunks = blob->chunks; /* buffer_text only writes the spare byte */
    int64_t generation;

    if (!generation_for(db, &blob->digest, &generation, err))
        return false;
    if (generation != blob->generation)
        return fail_as(err, ERROR_UNAVAILABLE, "a blob was removed while it was being stored");
    return db_run(db, err,
                  "INSERT INTO blobs (digest, size, chunks, generation, created_at)"
                  " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (digest) DO NOTHING",
                  blob->name.text, (int64_t)blob->size, buffer_text(&chunks), generation,
                  clock_now());
}

static bool fail_damaged(struct error *err)
{
    return fail(err, "a stored blob no longer matches its digest. Restore it from a backup");
}

/* A blob that a row promises and the driver lacks is damage, and not the caller's mistake. */
static bool fail_driver(struct error *err)
{
    return err->kind == ERROR_NOT_FOUND &&
           fail(err, "a stored blob is missing. Restore it from a backup");
}

static bool find(struct store *store, const char *name, struct digest *digest,
                 struct object *object, json_t **row, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    int64_t generation;

    if (!digest_parse(name, digest))
        return fail(err, "a blob's name is malformed");
    if (!db_connect(store, &db, err) || !generation_for(db, digest, &generation, err))
        return false;
    *object = object_of(digest, generation);
    return !row || db_one(db, row, err, "SELECT size, chunks FROM blobs WHERE digest = $1", name);
}

bool blob_open(struct store *store, const char *name, int *fd, struct error *err)
{
    AUTO_CLOSE int file = -1;
    struct digest expected, found;
    struct object object;
    uint64_t size;

    if (!find(store, name, &expected, &object, NULL, err))
        return false;
    if (!store->blob_driver->open(store, &object, &file, err))
        return fail_driver(err);
    if (!io_size(file, &size, err) || !digest_range(file, 0, size, &found, err))
        return false;
    if (!digest_equal(&expected, &found))
        return fail_damaged(err);
    *fd = take_fd(&file);
    return true;
}

struct blob_reader {
    struct store *store;
    struct object object;
    json_t *row;
    uint64_t size;
    uint64_t start; /* of the chunk in `verified` */
    struct buffer verified;
};

void blob_reader_close(struct blob_reader **reader)
{
    if (!*reader)
        return;
    json_release(&(*reader)->row);
    buffer_free(&(*reader)->verified);
    free(TAKE(*reader));
}

bool blob_reader_open(struct store *store, const char *name, struct blob_reader **out,
                      struct error *err)
{
    AUTO(blob_reader_close) struct blob_reader *reader = malloc(sizeof *reader);
    struct digest digest;
    uint64_t stored;

    if (!reader)
        return fail_memory(err);
    *reader = (struct blob_reader){store, .verified = buffer_new(BLOB_CHUNK_BYTES)};
    if (!find(store, name, &digest, &reader->object, &reader->row, err))
        return false;
    if (!store->blob_driver->size(store, &reader->object, &stored, err))
        return fail_driver(err);
    reader->size = (uint64_t)json_get_int(reader->row, "size");
    if (!reader->row || stored != reader->size)
        return fail_damaged(err);
    *out = TAKE(reader);
    return true;
}

uint64_t blob_reader_size(const struct blob_reader *reader)
{
    return reader->size;
}

/* What is sent is the copy that was hashed, so a later change on disk cannot slip in. */
static bool load_chunk(struct blob_reader *reader, uint64_t start, struct error *err)
{
    size_t len = reader->size - start < BLOB_CHUNK_BYTES ? reader->size - start : BLOB_CHUNK_BYTES;
    const json_t *chunks = json_object_get(reader->row, "chunks");
    struct slice expected =
        slice_skip(slice_of(json_string_value(chunks), json_string_length(chunks)),
                   start / BLOB_CHUNK_BYTES * HEX_BYTES);
    struct digest found;

    buffer_clear(&reader->verified);
    bool loaded =
        (reader->store->blob_driver->read(reader->store, &reader->object, start, len,
                                          &reader->verified, err) ||
         fail_driver(err)) &&
        digest_bytes(buffer_slice(&reader->verified), &found, err) &&
        (slice_is(slice_head(expected, HEX_BYTES), digest_hex(&found).text) || fail_damaged(err));

    if (!loaded)
        buffer_clear(&reader->verified);
    reader->start = start;
    return loaded;
}

bool blob_reader_at(struct blob_reader *reader, uint64_t offset, struct slice *out,
                    struct error *err)
{
    uint64_t start = offset - offset % BLOB_CHUNK_BYTES;

    *out = SLICE("");
    if (offset >= reader->size)
        return true;
    if ((reader->verified.len == 0 || reader->start != start) && !load_chunk(reader, start, err))
        return false;
    *out = slice_skip(buffer_slice(&reader->verified), offset - start);
    return true;
}
