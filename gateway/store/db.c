#include "store/db.h"

#include "store/driver.h"

enum { MAX_IDLE = 32 };
#define JSON_MAX_BYTES (64 * MIB)

struct db {
    struct store *store;
    void *connection;
    bool is_writing;
    struct db *next_idle;
};

bool db_connect(struct store *store, struct db **out, struct error *err)
{
    pthread_mutex_lock(&store->pool_lock);
    if ((*out = store->idle)) {
        store->idle = (*out)->next_idle;
        store->idle_count--;
    }
    pthread_mutex_unlock(&store->pool_lock);
    if (*out)
        return true;
    AUTO_FREE struct db *db = calloc(1, sizeof *db);

    if (!db)
        return fail_memory(err);
    if (!store->db_driver->connect(store->db_location, &db->connection, err))
        return false;
    db->store = store;
    *out = TAKE(db);
    return true;
}

static void disconnect(struct db *db)
{
    db->store->db_driver->disconnect(db->connection);
    free(db);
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

void db_release(struct db **db)
{
    struct db *released = TAKE(*db);
    struct error ignored; /* disconnecting rolls back too */

    if (!released)
        return;
    struct store *store = released->store;
    bool was_writing = released->is_writing;
    bool is_clean = !was_writing || db_run(released, &ignored, "ROLLBACK");

    released->is_writing = false;
    if (!is_clean || !return_to_pool(released))
        disconnect(released);
    if (was_writing)
        pthread_mutex_unlock(&store->write_lock);
}

void db_close_idle(struct store *store)
{
    while (store->idle) {
        struct db *db = store->idle;

        store->idle = db->next_idle;
        disconnect(db);
    }
}

bool db_begin(struct store *store, struct db **out, struct error *err)
{
    if (!db_connect(store, out, err))
        return false;
    pthread_mutex_lock(&store->write_lock);
    (*out)->is_writing = true;
    return db_script(*out, store->db_driver->begin, err);
}

bool db_begin_beside(struct store *store, struct db **out, struct error *err)
{
    return db_begin(store, out, err);
}

bool db_commit(struct db *db, struct error *err)
{
    if (!db_run(db, err, "COMMIT"))
        return false;
    db->is_writing = false;
    pthread_mutex_unlock(&db->store->write_lock);
    return true;
}

bool db_script(struct db *db, const char *sql, struct error *err)
{
    return db->store->db_driver->script(db->connection, sql, err);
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
        plain[i] = args[i].kind != DB_JSON
                       ? args[i]
                       : db_text(args[i].json ? buffer_text(&texts.at[i]) : NULL);
    }
    if (!db->store->db_driver->query(db->connection, sql, plain, count, found, err))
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

bool db_row_put(json_t *row, const char *column, json_t *value, struct error *err)
{
    AUTO_JSON json_t *stored = value;
    struct slice name = slice_text(column);
    json_t *parsed = json_null();

    if (!slice_strip_suffix(&name, SLICE("_json")))
        return json_put(row, column, TAKE(stored), err);
    if (!json_is_null(stored) && !json_parse(slice_text(json_string_value(stored)), &parsed, err))
        return fail(err, "the database's column %s is damaged: %s", column, err->text);
    return json_object_setn_new(row, column, name.len, parsed) == 0 || fail_memory(err);
}
