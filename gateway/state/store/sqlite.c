/* The embedded database. */
#include <fcntl.h>
#include <sqlite3.h>

#include "common/base/io.h"
#include "common/base/names.h"
#include "state/store/driver.h"

enum { BUSY_TIMEOUT_MS = 15000, STATEMENT_SLOTS = 1021, NEARBY_SLOTS = 4 };

struct connection {
    sqlite3 *handle;
    sqlite3_stmt *statements[STATEMENT_SLOTS]; /* by the address of their SQL */
};

static bool fail_sqlite(sqlite3 *handle, struct error *err)
{
    int code = sqlite3_errcode(handle);
    bool passing = code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_IOERR ||
                   code == SQLITE_CANTOPEN;

    return fail_as(err, passing ? ERROR_UNAVAILABLE : ERROR_INTERNAL, "the database: %s",
                   sqlite3_errmsg(handle));
}

static void disconnect(void *opaque)
{
    struct connection *connection = opaque;

    for (size_t i = 0; i < STATEMENT_SLOTS; i++)
        sqlite3_finalize(connection->statements[i]);
    sqlite3_close(connection->handle);
    free(connection);
}

static bool execute(void *opaque, const char *sql, struct error *err)
{
    sqlite3 *handle = ((struct connection *)opaque)->handle;

    return sqlite3_exec(handle, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(handle, err);
}

static bool script(void *connection, const char *sql, bool is_slow, struct error *err)
{
    (void)is_slow;
    return execute(connection, sql, err);
}

/* Nothing here reads the count, and every thread would take one lock to keep it. */
static void stop_counting_memory(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

/* The log is checkpointed at 1,000 pages. It grows further while someone reads, and is cut back to
 * just over that. */
#define WAL_KEPT_BYTES "4300000"

static bool connect(const struct store *store, void **out, struct error *err)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    struct connection *connection = calloc(1, sizeof *connection);

    if (!connection)
        return fail_memory(err);
    pthread_once(&configured, stop_counting_memory);
    bool opened =
        (sqlite3_open_v2(store->db_file.text, &connection->handle, flags, NULL) == SQLITE_OK &&
         sqlite3_busy_timeout(connection->handle, BUSY_TIMEOUT_MS) == SQLITE_OK) ||
        fail_sqlite(connection->handle, err);

    if (!opened || !execute(connection,
                            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
                            "PRAGMA journal_size_limit = " WAL_KEPT_BYTES,
                            err)) {
        disconnect(connection);
        return false;
    }
    *out = connection;
    return true;
}

/* The slot that holds the statement, or else an empty one. Two that hash alike both stay. */
static sqlite3_stmt **slot_for(struct connection *connection, const char *sql)
{
    sqlite3_stmt **slot = NULL;

    for (size_t i = 0; i < NEARBY_SLOTS; i++) {
        slot = &connection->statements[((uintptr_t)sql + i) % STATEMENT_SLOTS];
        if (!*slot || strcmp(sqlite3_sql(*slot), sql) == 0)
            return slot;
    }
    sqlite3_finalize(TAKE(*slot));
    return slot;
}

static bool prepare(struct connection *connection, const char *sql, sqlite3_stmt **out,
                    struct error *err)
{
    sqlite3_stmt **slot = slot_for(connection, sql);

    if (!*slot && sqlite3_prepare_v3(connection->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, slot,
                                     NULL) != SQLITE_OK)
        return fail_sqlite(connection->handle, err);
    *out = *slot;
    return true;
}

/* A text column takes a BLOB as it is, and that type marks it as packed. */
static bool bind_one(sqlite3_stmt *statement, int index, const struct db_value *arg,
                     struct error *err)
{
    AUTO_BUFFER struct buffer packed = buffer_new(DB_VALUE_MAX_BYTES);

    if (arg->is_packed && arg->text && !value_pack(slice_text(arg->text), &packed, err))
        return false;
    int status =
        packed.len ? sqlite3_bind_blob64(statement, index, packed.ptr, packed.len, SQLITE_TRANSIENT)
        : arg->kind == DB_INTEGER
            ? sqlite3_bind_int64(statement, index, arg->integer)
            : sqlite3_bind_text(statement, index, arg->text, -1, SQLITE_STATIC);

    return status == SQLITE_OK || fail_sqlite(sqlite3_db_handle(statement), err);
}

/* SQLite takes $2 for a name, and numbers its parameters by first use. */
static bool bind(sqlite3_stmt *statement, const struct db_value *args, size_t count,
                 struct error *err)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        struct slice name = slice_text(sqlite3_bind_parameter_name(statement, i));
        uint64_t position;

        if (!slice_to_u64(slice_skip(name, 1), &position) || position < 1 || position > count)
            return fail(err, "a statement has no argument for %.*s", SLICE_ARGS(name));
        if (!bind_one(statement, i, &args[position - 1], err))
            return false;
    }
    return true;
}

static bool visit_row(sqlite3_stmt *statement, const struct db_visitor *visitor, struct error *err)
{
    AUTO(db_texts_free) struct db_texts unpacked = {0};
    struct db_cell cells[DB_MAX_COLUMNS];
    int count = sqlite3_column_count(statement);

    if (count > DB_MAX_COLUMNS)
        return fail(err, "a query has too many columns");
    for (int i = 0; i < count; i++) {
        int type = sqlite3_column_type(statement, i);

        cells[i] = (struct db_cell){sqlite3_column_name(statement, i),
                                    (const char *)sqlite3_column_text(statement, i),
                                    type == SQLITE_INTEGER, type == SQLITE_BLOB};
        if (!cells[i].column || (!cells[i].text && type != SQLITE_NULL))
            return fail_memory(err);
        if (!cells[i].was_packed)
            continue;
        struct buffer *text = db_texts_add(&unpacked);

        if (!value_unpack(slice_of(cells[i].text, (size_t)sqlite3_column_bytes(statement, i)), text,
                          err))
            return false;
        cells[i].text = buffer_text(text);
    }
    return visitor->visit(visitor->context, cells, (size_t)count, err);
}

static void reset(sqlite3_stmt **statement)
{
    if (*statement) {
        sqlite3_reset(*statement);
        sqlite3_clear_bindings(*statement);
    }
}

static bool query(void *opaque, const struct db_statement *given, const struct db_visitor *visitor,
                  struct error *err)
{
    AUTO(reset) sqlite3_stmt *statement = NULL;
    struct connection *connection = opaque;
    int status;

    if (!prepare(connection, given->sql, &statement, err) ||
        !bind(statement, given->args, given->count, err))
        return false;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        if (visitor && !visit_row(statement, visitor, err))
            return false;
    return status == SQLITE_DONE || fail_sqlite(connection->handle, err);
}

static bool is_sound(void *opaque)
{
    return sqlite3_get_autocommit(((struct connection *)opaque)->handle);
}

/* The commit checks them, and switches this off. */
static bool defer_references(void *connection, bool deferred, struct error *err)
{
    return !deferred || execute(connection, "PRAGMA defer_foreign_keys = ON", err);
}

/* The last connection to close removes the log and its index, and a confined process could not make
 * them again. So one stays open, and in the end empties the log instead. */
static bool pin_files(struct store *store, json_t *written, json_t *read, struct error *err)
{
    int persists = 1;

    (void)read;
    if (!connect(store, &store->pinning, err) ||
        !execute(store->pinning, "SELECT 1 FROM migrations", err))
        return false;
    sqlite3 *handle = ((struct connection *)store->pinning)->handle;

    if (sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persists) != SQLITE_OK)
        return fail_sqlite(handle, err);
    if (!(sqlite3_temp_directory =
              sqlite3_mprintf("%s", store->scratch.text))) /* for large sorts */
        return fail_memory(err);
    for (const char *const *suffix = NAMES("", "-wal", "-shm"); *suffix; suffix++)
        if (!json_push(written, json_sprintf("%s%s", sqlite3_db_filename(handle, "main"), *suffix),
                       err))
            return false;
    return json_push(written, json_string(store->blob_folder.text), err);
}

static bool copy_file(const char *from, const char *to, const char *suffix, struct error *err)
{
    AUTO_CLOSE int source = open(path_format("%s%s", from, suffix).text, O_RDONLY | O_CLOEXEC);
    uint64_t size;

    if (source < 0)
        return (suffix[0] && errno == ENOENT) || fail_errno(err, "open %s%s", from, suffix);
    AUTO_CLOSE int target =
        open(path_format("%s%s", to, suffix).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    return (target >= 0 || fail_errno(err, "make %s", to)) && io_size(source, &size, err) &&
           io_copy(source, 0, size, target, err);
}

static void handle_close(sqlite3 **handle)
{
    sqlite3_close(*handle);
}

/* With no index of its log, nobody has it open, and SQLite could not open it without making one.
 * With one, a service may be writing to it through another mount. */
bool sqlite_copy(const char *from, const char *to, struct error *err)
{
    AUTO(handle_close) sqlite3 *source = NULL;
    AUTO(handle_close) sqlite3 *target = NULL;

    if (access(path_format("%s-shm", from).text, F_OK) < 0)
        return copy_file(from, to, "", err) && copy_file(from, to, "-wal", err);
    if (sqlite3_open_v2(from, &source, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
        sqlite3_busy_timeout(source, BUSY_TIMEOUT_MS) != SQLITE_OK)
        return fail_sqlite(source, err);
    sqlite3_backup *backup = sqlite3_open(to, &target) == SQLITE_OK
                                 ? sqlite3_backup_init(target, "main", source, "main")
                                 : NULL;

    if (!backup)
        return fail_sqlite(target, err);
    int status = sqlite3_backup_step(backup, -1);

    sqlite3_backup_finish(backup);
    return status == SQLITE_DONE ||
           fail(err, "copy the database to %s: %s", to, sqlite3_errstr(status));
}

const struct db_driver sqlite_driver = {
    .connect = connect,
    .disconnect = disconnect,
    .is_sound = is_sound,
    .query = query,
    .script = script,
    .defer_references = defer_references,
    .pin_files = pin_files,
    .begin = "BEGIN IMMEDIATE",
    .begin_snapshot = "BEGIN; SELECT 1 FROM migrations",
    .tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
    .damage = "SELECT integrity_check AS problem FROM pragma_integrity_check"
              " WHERE integrity_check <> 'ok' UNION"
              " SELECT 'a row of ' || \"table\" || ' refers to a missing row of ' || parent"
              " FROM pragma_foreign_key_check",
};
