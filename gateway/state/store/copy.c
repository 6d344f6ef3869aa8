/* One store into another, of either kind. */
#include "common/base/io.h"
#include "state/store/upkeep.h"
#include "state/store/walk.h"

enum { TRIES = 5 };
#define SQL_MAX_BYTES (64 * KIB)

struct copy {
    struct store *from, *to;
    struct db *source, *target;
    bool despite_damage;
    bool is_stale; /* a blob of the snapshot has been removed since */
    int64_t rows, blobs, bytes;
    json_t *damaged;
    struct buffer insert; /* for the table under way */
};

static void copy_free(struct copy *copy)
{
    db_release(&copy->source);
    db_release(&copy->target);
    json_release(&copy->damaged);
    buffer_free(&copy->insert);
}

/* What is verified is the copy. */
static bool fetch(const struct copy *copy, const struct object *object, const struct digest *digest,
                  int scratch, struct error *err)
{
    AUTO_CLOSE int source = -1;
    struct digest found;
    uint64_t size;

    return copy->from->blob_driver->open(copy->from, object, &source, err) &&
           io_size(source, &size, err) && io_copy(source, 0, size, scratch, err) &&
           digest_range(scratch, 0, size, &found, err) &&
           (digest_equal(&found, digest) || fail(err, "it no longer matches its digest"));
}

static bool note_damage(struct copy *copy, const struct digest *digest, int64_t generation,
                        struct error *err)
{
    struct error cause = *err;
    AUTO_DB struct db *now = NULL;
    bool is_named;

    if (!is_damage(err) || !db_connect(copy->from, &now, err) ||
        !object_is_named(now, digest, generation, &is_named, err))
        return false;
    copy->is_stale |= !is_named;
    if (is_named && !copy->despite_damage)
        return fail_as(err, ERROR_BAD_INPUT, "blob %s: %s. Run `lazaret fsck`",
                       digest_format(digest).text, cause.text);
    return json_push(copy->damaged, json_string(digest_format(digest).text), err);
}

static bool copy_blob(void *context, const json_t *row, const struct digest *digest,
                      struct error *err)
{
    struct copy *copy = context;
    int64_t generation = json_get_int(row, "generation");
    struct object object = object_of(digest, generation);
    AUTO_CLOSE int scratch = -1;
    uint64_t size;

    copy->blobs++;
    copy->bytes += json_get_int(row, "size");
    /* A folder is always new, so what it holds was verified by an earlier try. */
    if (!store_is_shared(copy->to) && copy->to->blob_driver->size(copy->to, &object, &size, err))
        return true;
    if (!io_scratch_file(copy->to->scratch.text, &scratch, err))
        return false;
    return fetch(copy, &object, digest, scratch, err)
               ? copy->to->blob_driver->put(copy->to, &object, scratch, err)
               : note_damage(copy, digest, generation, err);
}

static bool write_insert(struct buffer *sql, const struct db_cell *cells, size_t count,
                         struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (strchr(cells[i].column, '"'))
            return fail(err, "a column's name holds a quotation mark");
        buffer_printf(sql, "%s\"%s\"", i ? ", " : " (", cells[i].column);
    }
    for (size_t i = 0; i < count; i++)
        buffer_printf(sql, "%s$%zu", i ? ", " : ") VALUES (", i + 1);
    buffer_add_text(sql, ")");
    return buffer_ok(sql, err);
}

/* Values travel as text that takes its column's type, so JSON keeps its very bytes. */
static bool copy_row(void *context, const struct db_cell *cells, size_t count, struct error *err)
{
    struct copy *copy = context;
    struct db_value values[DB_MAX_COLUMNS];

    if (!slice_ends_with(buffer_slice(&copy->insert), SLICE(")")) &&
        !write_insert(&copy->insert, cells, count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] =
            (struct db_value){DB_JSON, .text = cells[i].text, .is_packed = cells[i].was_packed};
    copy->rows++;
    return db_visit(copy->target,
                    &(struct db_statement){buffer_text(&copy->insert), values, .count = count},
                    NULL, err);
}

static bool on_table(struct db *db, const char *verb, const char *table,
                     const struct db_visitor *visitor, struct error *err)
{
    AUTO_BUFFER struct buffer sql = buffer_new(SQL_MAX_BYTES);

    buffer_printf(&sql, "%s FROM \"%s\"", verb, table);
    return buffer_ok(&sql, err) &&
           db_visit(db, &(struct db_statement){.sql = buffer_text(&sql)}, visitor, err);
}

/* The names come from the target, whose schema this program has just made. A migration may have
 * put rows there, which give way. */
static bool copy_tables(struct copy *copy, struct error *err)
{
    AUTO_JSON json_t *tables = NULL;
    json_t *table;
    size_t i;

    if (!db_query(copy->target, &tables, err, copy->to->db_driver->tables, NULL, 0))
        return false;
    json_array_foreach (tables, i, table)
        if (!on_table(copy->target, "DELETE", json_get_text(table, "name"), NULL, err))
            return false;
    json_array_foreach (tables, i, table) {
        const char *name = json_get_text(table, "name");

        buffer_clear(&copy->insert);
        buffer_printf(&copy->insert, "INSERT INTO \"%s\"", name);
        if (!on_table(copy->source, "SELECT *", name, &(struct db_visitor){copy_row, copy}, err))
            return fail_within(err, "table %s", name);
    }
    return true;
}

static bool check_empty(struct db *db, struct error *err)
{
    AUTO_JSON json_t *tenant = NULL;

    return db_one(db, &tenant, err, "SELECT name FROM tenants LIMIT 1") &&
           (!tenant || fail_as(err, ERROR_CONFLICT,
                               "the database holds an installation already. Name an empty one"));
}

static bool copy_rows(struct copy *copy, struct error *err)
{
    return db_begin(copy->to, &copy->target, err) && check_empty(copy->target, err) &&
           db_defer_references(copy->target, true, err) && copy_tables(copy, err) &&
           db_defer_references(copy->target, false, err) && db_commit(copy->target, err);
}

bool store_copy(struct store *from, struct store *to, bool despite_damage, json_t **out,
                struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!store_ping_blobs(to, err) || !db_connect(to, &db, err) || !check_empty(db, err))
        return false;
    db_release(&db);
    for (int try = 0; try < TRIES; try++) {
        AUTO(copy_free)
        struct copy copy = {from, to, .despite_damage = despite_damage, .damaged = json_array(),
                            .insert = buffer_new(SQL_MAX_BYTES)};

        if (!db_snapshot(from, &copy.source, err) ||
            !blobs_walk(copy.source, copy_blob, &copy, err))
            return false;
        if (copy.is_stale)
            continue;
        if (!copy_rows(&copy, err))
            return false;
        *out = json_pack("{sI sI sI sO}", "rows", (json_int_t)copy.rows, "blobs",
                         (json_int_t)copy.blobs, "bytes", (json_int_t)copy.bytes, "damaged",
                         copy.damaged);
        return *out || fail_memory(err);
    }
    return fail_as(err, ERROR_UNAVAILABLE, "blobs kept being disposed of during the copy");
}
