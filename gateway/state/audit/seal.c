#include "state/audit/seal.h"

#include "state/audit/tree.h"

enum { BATCH = 1000 };

struct sealed_log sealed_log_new(struct store *store, struct helper *signer, const char *name)
{
    return (struct sealed_log){store, signer, name, .note = buffer_new(CHECKPOINT_MAX_BYTES)};
}

void sealed_log_free(struct sealed_log *log)
{
    keyring_free(&log->ring);
    buffer_free(&log->note);
}

bool log_load_keys(struct sealed_log *log, struct error *err)
{
    keyring_free(&log->ring);
    return keyring_load(log->signer, &log->ring, err);
}

/* The keys are read after the row, so they include whichever one signed it. */
static bool read_newest(struct sealed_log *log, struct db *db, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(
            db, &row, err,
            "SELECT size, note FROM audit_checkpoints WHERE log = $1 ORDER BY size DESC LIMIT 1",
            log->name) ||
        !log_load_keys(log, err))
        return false;
    if (!row)
        return origin_of(&log->ring, log->name, &log->checkpoint.origin, err) &&
               frontier_root(&(struct frontier){0}, &log->checkpoint.head.root, err);
    buffer_clear(&log->note);
    buffer_add_text(&log->note, json_get_text(row, "note"));
    return (checkpoint_open(buffer_slice(&log->note), &log->ring, &log->checkpoint, err) &&
            origin_is_of(&log->checkpoint.origin, log->name)) ||
           fail_damaged_log(log->name, "the gateway's keys did not sign its checkpoint of size",
                            (uint64_t)json_get_int(row, "size"), err);
}

static bool add_batch(struct db *db, const char *log, uint64_t size, struct frontier *frontier,
                      struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    struct hashes_text text;
    struct hashes made;

    if (!db_all(db, &rows, err,
                "SELECT leaf, hashes FROM audit_events WHERE log = $1 AND position >= $2"
                " ORDER BY position LIMIT $3",
                log, (int64_t)frontier->size, (int64_t)BATCH))
        return false;
    for (size_t i = 0; i < BATCH && frontier->size < size; i++) {
        const json_t *row = json_array_get(rows, i);

        if (!frontier_add(frontier, slice_text(json_get_text(row, "leaf")), &made, err))
            return false;
        hashes_format(&made, &text);
        if (!json_text_is(json_object_get(row, "hashes"), text.text))
            return fail_damaged_log(log, "the hashes do not match event", frontier->size - 1, err);
    }
    return true;
}

static bool extend(struct db *db, const char *log, uint64_t size, struct tree_head *head,
                   struct error *err)
{
    struct frontier frontier = {0};
    struct digest root;

    if (!tree_frontier(db, log, head->size, &frontier, err) ||
        !frontier_root(&frontier, &root, err))
        return false;
    if (!digest_equal(&root, &head->root))
        return fail_damaged_log(log, "it no longer matches its checkpoint of size", head->size,
                                err);
    while (frontier.size < size)
        if (!add_batch(db, log, size, &frontier, err))
            return false;
    head->size = frontier.size;
    return frontier_root(&frontier, &head->root, err);
}

/* The keys are read again inside the transaction, where no rotation can be under way. */
static bool sign(struct sealed_log *log, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin_on(log->store, NULL, &db, err) && log_load_keys(log, err) &&
           checkpoint_sign(&log->checkpoint, log->signer, &log->ring, &log->note, err) &&
           db_run(db, err,
                  "INSERT INTO audit_checkpoints (log, size, note) VALUES ($1, $2, $3)"
                  " ON CONFLICT DO NOTHING",
                  log->name, (int64_t)log->checkpoint.head.size, buffer_text(&log->note)) &&
           db_commit(db, err);
}

bool log_seal(struct sealed_log *log, uint64_t needed, struct error *err)
{
    struct tree_head *head = &log->checkpoint.head;
    AUTO_DB struct db *db = NULL;
    uint64_t size;

    if (!db_connect(log->store, &db, err) || !read_newest(log, db, err))
        return false;
    uint64_t sealed = head->size;

    if (log->note.len && sealed >= needed)
        return true;
    if (!tree_size(db, log->name, &size, err) || !extend(db, log->name, size, head, err))
        return false;
    db_release(&db);
    return (log->note.len && head->size == sealed) || sign(log, err);
}

bool log_prove(const struct sealed_log *log, uint64_t position, struct buffer *out,
               struct error *err)
{
    const struct tree_head *head = &log->checkpoint.head;
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;
    struct hashes path = {0};

    if (!db_connect(log->store, &db, err) ||
        !tree_prove_inclusion(db, log->name, position, head->size, &path, err) ||
        !db_one(db, &row, err, "SELECT leaf FROM audit_events WHERE log = $1 AND position = $2",
                log->name, (int64_t)position))
        return false;
    struct slice leaf = slice_text(json_get_text(row, "leaf"));

    if (!merkle_includes(head, position, leaf, &path))
        return fail_damaged_log(log->name, "its checkpoint does not cover event", position, err);
    proof_write(leaf, position, &path, buffer_slice(&log->note), out);
    return buffer_ok(out, err);
}

bool logs_unsealed(struct store *store, json_t **out, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(store, &db, err) &&
           db_all(db, out, err,
                  "SELECT name FROM tenants"
                  " WHERE (SELECT MAX(position) FROM audit_events WHERE log = name) >="
                  " COALESCE((SELECT MAX(size) FROM audit_checkpoints WHERE log = name), 0)");
}
