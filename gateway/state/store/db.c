#include "state/store/db.h"

#include "common/base/clock.h"
#include "state/store/driver.h"

enum { MAX_IDLE = 16, WRITE_WAIT_SECONDS = 30 };
#define JSON_MAX_BYTES (64 * MIB)

struct db {
    struct store *store;
    void *connection;
    bool is_in_transaction, has_write_lock, is_snapshot;
    struct db *next_idle;
};

struct store *db_store(const struct db *db)
{
    return db->store;
}

static void disconnect(struct db *db)
{
    db->store->db_driver->disconnect(db->connection);
    free(db);
}

static struct db *take_idle(struct store *store)
{
    pthread_mutex_lock(&store->pool_lock);
    struct db *db = store->idle;

    if (db) {
        store->idle = db->next_idle;
        store->idle_count--;
    }
    pthread_mutex_unlock(&store->pool_lock);
    return db;
}

bool db_connect(struct store *store, struct db **out, struct error *err)
{
    while ((*out = take_idle(store))) {
        if (store->db_driver->is_sound((*out)->connection))
            return true;
        disconnect(*out);
    }
    AUTO_FREE struct db *db = calloc(1, sizeof *db);

    if (!db)
        return fail_memory(err);
    if (!store->db_driver->connect(store, &db->connection, err))
        return false;
    db->store = store;
    *out = TAKE(db);
    return true;
}

static bool return_to_pool(struct db *db)
{
    struct store *store = db->store;

    pthread_mutex_lock(&store->pool_lock);
    bool has_room = store->idle_count < MAX_IDLE;

    if (has_room) {
        db->next_idle = store->idle;
        store->idle = db;
        store->idle_count++;
    }
    pthread_mutex_unlock(&store->pool_lock);
    return has_room;
}

static bool control(struct db *db, const char *sql, struct error *err)
{
    return db->store->db_driver->script(db->connection, sql, false, err);
}

static void end_transaction(struct db *db)
{
    if (db->has_write_lock)
        pthread_mutex_unlock(&db->store->write_lock);
    db->is_in_transaction = db->has_write_lock = db->is_snapshot = false;
}

void db_release(struct db **db)
{
    struct db *released = TAKE(*db);
    struct error ignored; /* disconnecting rolls back too */

    if (!released)
        return;
    bool is_clean = !released->is_in_transaction || control(released, "ROLLBACK", &ignored);

    end_transaction(released);
    if (!is_clean || !return_to_pool(released))
        disconnect(released);
}

void db_close_idle(struct store *store)
{
    for (struct db *db; (db = take_idle(store));)
        disconnect(db);
}

static bool start(struct db *db, const char *sql, struct error *err)
{
    db->is_in_transaction = true;
    return control(db, sql, err);
}

/* The lock comes first, so that writers who wait hold no connection. */
bool db_begin(struct store *store, struct db **out, struct error *err)
{
    struct timespec until = {clock_now() / SECOND_MS + WRITE_WAIT_SECONDS, 0};

    if (pthread_mutex_timedlock(&store->write_lock, &until) != 0)
        return fail_as(err, ERROR_UNAVAILABLE, "the database is too busy");
    if (!db_connect(store, out, err)) {
        pthread_mutex_unlock(&store->write_lock);
        return false;
    }
    (*out)->has_write_lock = true;
    return start(*out, store->db_driver->begin, err);
}

bool db_begin_beside(struct store *store, struct db **out, struct error *err)
{
    const char *sql = store->db_driver->begin_beside;

    return sql ? db_connect(store, out, err) && start(*out, sql, err) : db_begin(store, out, err);
}

bool db_snapshot(struct store *store, struct db **out, struct error *err)
{
    if (!db_connect(store, out, err))
        return false;
    (*out)->is_snapshot = true;
    return start(*out, store->db_driver->begin_snapshot, err);
}

bool db_commit(struct db *db, struct error *err)
{
    if (!control(db, "COMMIT", err))
        return false;
    end_transaction(db);
    return true;
}

bool db_script(struct db *db, const char *sql, struct error *err)
{
    return db->store->db_driver->script(db->connection, sql, true, err);
}

bool db_visit(struct db *db, const struct db_statement *statement, const struct db_visitor *visitor,
              struct error *err)
{
    return db->store->db_driver->query(db->connection, statement, visitor, err);
}

bool db_defer_references(struct db *db, bool deferred, struct error *err)
{
    return db->store->db_driver->defer_references(db->connection, deferred, err);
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

struct json_texts {
    struct buffer at[DB_MAX_ARGS];
};

static void json_texts_free(struct json_texts *texts)
{
    for (size_t i = 0; i < DB_MAX_ARGS; i++)
        buffer_free(&texts->at[i]);
}

bool db_query(struct db *db, json_t **rows, struct error *err, const char *sql,
              const struct db_value *args, size_t count)
{
    AUTO(json_texts_free) struct json_texts texts = {0};
    AUTO_JSON json_t *found = rows ? json_array() : NULL;
    struct db_value plain[DB_MAX_ARGS];

    if (rows && !found)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        texts.at[i] = buffer_new(JSON_MAX_BYTES);
        if (args[i].json && !json_write(args[i].json, &texts.at[i], err))
            return false;
        plain[i] = args[i];
        if (args[i].json)
            plain[i].text = buffer_text(&texts.at[i]);
    }
    if (!db_visit(db, &(struct db_statement){sql, plain, count, db->is_snapshot},
                  rows ? &(struct db_visitor){add_row, found} : NULL, err))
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
