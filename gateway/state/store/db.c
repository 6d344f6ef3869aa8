#include "state/store/db.h"

#include "common/crypto/digest.h"
#include "state/store/driver.h"

struct db {
    struct store *store;
    struct db_loan loan;
    enum { NO_TRANSACTION, SNAPSHOT, ALONE, BESIDE } transaction;
    bool is_only_writer; /* of this process */
    json_t *topics;      /* to announce */
    json_t *last_items;  /* for `write_last` */
    db_last_fn *write_last;
    size_t items_before_savepoint;
};

struct store *db_store(const struct db *db)
{
    return db->store;
}

bool db_connect(struct store *store, struct db **out, struct error *err)
{
    AUTO_FREE struct db *db = calloc(1, sizeof *db);

    if (!db)
        return fail_memory(err);
    if (!db_pool_borrow(store, &db->loan, err))
        return false;
    db->store = store;
    *out = TAKE(db);
    return true;
}

static bool control(struct db *db, const char *sql, struct error *err)
{
    return db->store->db_driver->script(db->loan.connection, sql, false, err);
}

static void end_transaction(struct db *db)
{
    if (db->is_only_writer)
        db_pool_leave(&db->store->pool);
    db->is_only_writer = false;
    db->transaction = NO_TRANSACTION;
    json_release(&db->topics);
    json_release(&db->last_items);
}

void db_release(struct db **db)
{
    AUTO_FREE struct db *released = TAKE(*db);
    struct error ignored; /* disconnecting rolls back too */

    if (!released)
        return;
    bool is_clean = !released->transaction || control(released, "ROLLBACK", &ignored);

    end_transaction(released);
    db_pool_return(released->store, &released->loan, is_clean);
}

/* Writers that must run alone queue in this process first, and hold no connection meanwhile. `sql`
 * is NULL where the engine has only such writers. */
static bool begin(struct store *store, const char *sql, bool is_alone, struct db **out,
                  struct error *err)
{
    bool is_only_writer = is_alone || !sql;

    if (is_only_writer && !db_pool_enter_alone(&store->pool, err))
        return false;
    if (!db_connect(store, out, err)) {
        if (is_only_writer)
            db_pool_leave(&store->pool);
        return false;
    }
    (*out)->is_only_writer = is_only_writer;
    (*out)->transaction = is_alone ? ALONE : BESIDE;
    return control(*out, sql ? sql : store->db_driver->begin, err);
}

bool db_begin(struct store *store, struct db **out, struct error *err)
{
    return begin(store, store->db_driver->begin, true, out, err);
}

bool db_begin_on(struct store *store, const char *subject, struct db **out, struct error *err)
{
    return begin(store, store->db_driver->begin_beside, false, out, err) &&
           (!subject || db_lock(*out, subject, err));
}

bool db_begin_unguarded(struct store *store, struct db **out, struct error *err)
{
    return begin(store, store->db_driver->begin_unguarded, false, out, err);
}

bool db_lock(struct db *db, const char *subject, struct error *err)
{
    struct digest digest;
    int64_t key;

    if (db->is_only_writer)
        return true;
    if (!digest_bytes(slice_text(subject), &digest, err))
        return false;
    memcpy(&key, digest.bytes, sizeof key);
    return db_query(db, NULL, err, db->store->db_driver->lock,
                    (const struct db_value[]){db_integer(key)}, 1);
}

bool db_snapshot(struct store *store, struct db **out, struct error *err)
{
    if (!db_connect(store, out, err))
        return false;
    (*out)->transaction = SNAPSHOT;
    return control(*out, store->db_driver->begin_snapshot, err);
}

static bool append(json_t **list, json_t *item, struct error *err)
{
    if (!*list)
        *list = json_array();
    return json_push(*list, item, err);
}

bool db_announce(struct db *db, const char *topic, struct error *err)
{
    const char *sql = db->store->db_driver->announce;

    return append(&db->topics, json_string(topic), err) &&
           (!sql || db_query(db, NULL, err, sql, (const struct db_value[]){db_text(topic)}, 1));
}

static bool write_last_items(struct db *db, struct error *err)
{
    AUTO_JSON json_t *items = TAKE(db->last_items);

    return json_array_size(items) == 0 || db->write_last(db, items, err);
}

bool db_write_last(struct db *db, db_last_fn *write, json_t *item, struct error *err)
{
    if (!append(&db->last_items, item, err))
        return false;
    db->write_last = write;
    return db->transaction == BESIDE || write_last_items(db, err);
}

bool db_savepoint(struct db *db, struct error *err)
{
    db->items_before_savepoint = json_array_size(db->last_items);
    return db_run(db, err, "SAVEPOINT part");
}

bool db_savepoint_end(struct db *db, bool keep, struct error *err)
{
    while (!keep && json_array_size(db->last_items) > db->items_before_savepoint)
        json_array_remove(db->last_items, db->items_before_savepoint);
    return (keep || db_run(db, err, "ROLLBACK TO SAVEPOINT part")) &&
           db_run(db, err, "RELEASE SAVEPOINT part");
}

bool db_commit(struct db *db, struct error *err)
{
    if (!write_last_items(db, err) || !control(db, "COMMIT", err))
        return false;
    AUTO_JSON json_t *topics = TAKE(db->topics);

    end_transaction(db);
    for (size_t i = 0; i < json_array_size(topics); i++)
        news_spread(db->store, json_string_value(json_array_get(topics, i)));
    return true;
}

bool db_script(struct db *db, const char *sql, struct error *err)
{
    return db->store->db_driver->script(db->loan.connection, sql, true, err);
}

bool db_visit(struct db *db, const struct db_statement *statement, const struct db_visitor *visitor,
              struct error *err)
{
    return db->store->db_driver->query(db->loan.connection, statement, visitor, err);
}

bool db_defer_references(struct db *db, bool deferred, struct error *err)
{
    return db->store->db_driver->defer_references(db->loan.connection, deferred, err);
}

static bool put_cell(json_t *row, const struct db_cell *cell, struct error *err)
{
    struct slice name = slice_text(cell->column);
    json_t *value = json_null();

    if (!slice_strip_suffix(&name, SLICE("_json")) && cell->text)
        value = cell->is_integer ? json_integer(strtoll(cell->text, NULL, 10))
                                 : json_string(cell->text);
    else if (cell->text && !json_parse(slice_text(cell->text), &value, err))
        return fail(err, "the database's column %s is damaged: %s", cell->column, err->text);
    return json_object_setn_new(row, cell->column, name.len, value) == 0 || fail_memory(err);
}

static bool add_row(void *rows, const struct db_cell *cells, size_t count, struct error *err)
{
    json_t *row = json_object();

    if (!json_push(rows, row, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!put_cell(row, &cells[i], err))
            return false;
    return true;
}

void db_texts_free(struct db_texts *texts)
{
    while (texts->count)
        buffer_free(&texts->at[--texts->count]);
}

struct buffer *db_texts_add(struct db_texts *texts)
{
    texts->at[texts->count] = buffer_new(DB_VALUE_MAX_BYTES);
    return &texts->at[texts->count++];
}

bool db_query(struct db *db, json_t **rows, struct error *err, const char *sql,
              const struct db_value *args, size_t count)
{
    AUTO(db_texts_free) struct db_texts texts = {0};
    AUTO_JSON json_t *found = rows ? json_array() : NULL;
    struct db_value plain[DB_MAX_ARGS];

    if (rows && !found)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct buffer *text = args[i].json ? db_texts_add(&texts) : NULL;

        if (text && !json_write(args[i].json, text, err))
            return false;
        plain[i] = args[i];
        if (text)
            plain[i].text = buffer_text(text);
    }
    struct db_statement statement = {sql,
                                     plain,
                                     count,
                                     .is_fixed = true,
                                     .is_slow = db->transaction == SNAPSHOT,
                                     .may_lag = !rows && db->transaction == BESIDE};

    if (!db_visit(db, &statement, rows ? &(struct db_visitor){add_row, found} : NULL, err))
        return false;
    if (rows)
        *rows = TAKE(found);
    return true;
}

bool db_query_one(struct db *db, json_t **row, struct error *err, const char *sql,
                  const struct db_value *args, size_t count)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_query(db, &rows, err, sql, args, count))
        return false;
    *row = json_incref(json_array_get(rows, 0));
    return true;
}
