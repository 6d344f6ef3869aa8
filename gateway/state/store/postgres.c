/* The shared database. Every wait has a deadline, so a server that hangs is an outage like any
 * other. */
#include <inttypes.h>
#include <libpq-fe.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>

#include "common/base/embed.h"
#include "common/base/names.h"
#include "state/store/driver.h"

#define CHANNEL "lazaret"
#define WRITE_LOCK "30506475733542260" /* "lazaret" in ASCII */

enum { SILENCE_MS = 30 * 1000, SLOW_SILENCE_MS = 3600 * 1000, MAX_LAGGING = 64 };
enum { STATEMENT_SLOTS = 1021, NEARBY_SLOTS = 4 };
enum type_oid { BOOL = 16, INT8 = 20, INT2 = 21, INT4 = 23, TEXT = 25, NUMERIC = 1700 };

extern const struct embedded_file postgres_scripts[];

/* A prepared statement is named by its slot. */
struct prepared {
    const char *sql;
    uint32_t kinds; /* of its arguments, two bits each */
};

struct connection {
    PGconn *handle;
    struct prepared statements[STATEMENT_SLOTS];
    bool is_preparing; /* it is not known that the server has them all */
    unsigned lagging;  /* statements that were sent in pipeline mode, and are not yet answered */
};

static void result_free(PGresult **result)
{
    PQclear(*result);
}

static void options_free(PQconninfoOption **options)
{
    PQconninfoFree(*options);
}

static bool fail_connection(PGconn *connection, struct error *err)
{
    const char *message = PQerrorMessage(connection);

    return fail_as(err, ERROR_UNAVAILABLE, "the database: %.*s", (int)strcspn(message, "\n"),
                   message);
}

/* The classes of SQLSTATE that pass: connection, read-only standby, idle timeout, rollback,
 * resources, lock timeout, shutdown, system. Only the primary message is kept, since the detail
 * may quote a row. */
static bool fail_result(PGconn *connection, const PGresult *result, struct error *err)
{
    const char *const *passing = NAMES("08", "25006", "25P03", "40", "53", "55P03", "57", "58");
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

    if (!state)
        return fail_connection(connection, err);
    if (strcmp(state, "22021") == 0)
        return fail_as(err, ERROR_INVALID, "text must be UTF-8");
    while (*passing && !slice_starts_with(slice_text(state), slice_text(*passing)))
        passing++;
    return fail_as(err, *passing ? ERROR_UNAVAILABLE : ERROR_INTERNAL, "the database: %s",
                   PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

/* Until PQgetResult would not block. */
static bool await(PGconn *connection, bool is_slow, struct error *err)
{
    for (;;) {
        int unsent = PQflush(connection);
        struct pollfd socket = {PQsocket(connection), unsent ? POLLIN | POLLOUT : POLLIN, 0};

        if (unsent < 0)
            return fail_connection(connection, err);
        if (!unsent && !PQisBusy(connection))
            return true;
        if (poll(&socket, 1, is_slow ? SLOW_SILENCE_MS : SILENCE_MS) == 0)
            return fail_as(err, ERROR_UNAVAILABLE, "the database does not answer");
        if (!PQconsumeInput(connection))
            return fail_connection(connection, err);
    }
}

/* Gives what SQLite would: a sum is an integer, and so is a truth. */
static bool visit_row(const PGresult *row, int at, const struct db_visitor *visitor,
                      struct error *err)
{
    struct db_cell cells[DB_MAX_COLUMNS];
    int count = PQnfields(row);

    if (count > DB_MAX_COLUMNS)
        return fail(err, "a query has too many columns");
    for (int i = 0; i < count; i++) {
        const char *text = PQgetisnull(row, at, i) ? NULL : PQgetvalue(row, at, i);
        Oid type = PQftype(row, i);

        if (text && type == BOOL)
            text = text[0] == 't' ? "1" : "0";
        cells[i] = (struct db_cell){PQfname(row, i), text,
                                    .is_integer = type == BOOL || type == INT2 || type == INT4 ||
                                                  type == INT8 ||
                                                  (type == NUMERIC && text && !strchr(text, '.'))};
    }
    return visitor->visit(visitor->context, cells, (size_t)count, err);
}

static bool take_result(PGconn *connection, const PGresult *result,
                        const struct db_visitor *visitor, struct error *err)
{
    switch (PQresultStatus(result)) {
    case PGRES_SINGLE_TUPLE:
    case PGRES_TUPLES_OK:
        for (int i = 0; visitor && i < PQntuples(result); i++)
            if (!visit_row(result, i, visitor, err))
                return false;
        return true;
    case PGRES_PIPELINE_SYNC:
    case PGRES_COMMAND_OK:
    case PGRES_EMPTY_QUERY:
        return true;
    default:
        return fail_result(connection, result, err);
    }
}

/* Reads every answer that is due, and gives the first failure. `visitor` is the last statement's.
 */
static bool collect(struct connection *connection, bool is_slow, const struct db_visitor *visitor,
                    struct error *err)
{
    PGconn *handle = connection->handle;
    struct error later;

    for (bool is_well = true;;) {
        if (!await(handle, is_slow, is_well ? err : &later))
            return false;
        AUTO(result_free) PGresult *result = PQgetResult(handle);

        if (!result && !connection->lagging)
            return is_well;
        if (!result && PQstatus(handle) != CONNECTION_OK)
            return is_well && fail_connection(handle, err);
        if (!result)
            continue;
        is_well =
            is_well && take_result(handle, result, connection->lagging > 1 ? NULL : visitor, err);
        if (PQresultStatus(result) != PGRES_PIPELINE_SYNC || --connection->lagging > 0)
            continue;
        connection->is_preparing &= !is_well;
        return PQexitPipelineMode(handle) ? is_well : is_well && fail_connection(handle, err);
    }
}

/* The slot that holds it, or an empty one, or NULL. */
static struct prepared *slot_for(struct connection *connection, struct prepared wanted)
{
    for (size_t i = 0; i < NEARBY_SLOTS; i++) {
        struct prepared *slot =
            &connection->statements[((uintptr_t)wanted.sql + i) % STATEMENT_SLOTS];

        if (!slot->sql || (slot->sql == wanted.sql && slot->kinds == wanted.kinds))
            return slot;
    }
    return NULL;
}

/* Planning a statement costs the server more than running it, so one that is fixed is prepared. */
static bool send_statement(struct connection *connection, const struct db_statement *statement)
{
    static const Oid type_of[] = {[DB_TEXT] = TEXT, [DB_INTEGER] = INT8, [DB_JSON] = 0};
    char digits[DB_MAX_COLUMNS][24];
    const char *values[DB_MAX_COLUMNS];
    Oid types[DB_MAX_COLUMNS];
    struct prepared wanted = {statement->sql, 0};
    int count = (int)statement->count;

    for (size_t i = 0; i < statement->count; i++) {
        const struct db_value *arg = &statement->args[i];

        snprintf(digits[i], sizeof digits[i], "%" PRId64, arg->integer);
        values[i] = arg->kind == DB_INTEGER ? digits[i] : arg->text;
        types[i] = type_of[arg->kind];
        wanted.kinds = wanted.kinds << 2 | arg->kind;
    }
    struct prepared *slot = statement->is_fixed ? slot_for(connection, wanted) : NULL;
    PGconn *handle = connection->handle;
    char name[16];

    if (!slot)
        return PQsendQueryParams(handle, statement->sql, count, types, values, NULL, NULL, 0);
    snprintf(name, sizeof name, "s%d", (int)(slot - connection->statements));
    if (!slot->sql) {
        *slot = wanted;
        connection->is_preparing = true;
        if (!PQsendPrepare(handle, name, statement->sql, count, types))
            return false;
    }
    return PQsendQueryPrepared(handle, name, count, values, NULL, NULL, 0);
}

/* After a failed statement, COMMIT would roll back and report success. */
static bool may_send(const struct connection *connection, const char *sql, struct error *err)
{
    return PQtransactionStatus(connection->handle) != PQTRANS_INERROR ||
           slice_starts_with(slice_text(sql), SLICE("ROLLBACK")) ||
           fail(err, "the database: an earlier statement of this transaction failed");
}

/* A statement that lags costs no round trip. Each has a sync of its own, since only that starts the
 * server's clock on a transaction whose node has frozen. */
static bool query(void *opaque, const struct db_statement *statement,
                  const struct db_visitor *visitor, struct error *err)
{
    struct connection *connection = opaque;
    PGconn *handle = connection->handle;
    bool is_piped = statement->is_fixed || connection->lagging;

    if (!may_send(connection, statement->sql, err))
        return false;
    if ((is_piped && !PQenterPipelineMode(handle)) || !send_statement(connection, statement) ||
        !(is_piped ? PQpipelineSync(handle) : !visitor || PQsetSingleRowMode(handle)))
        return fail_connection(handle, err);
    connection->lagging += is_piped;
    return (statement->may_lag && connection->lagging < MAX_LAGGING) ||
           collect(connection, statement->is_slow, visitor, err);
}

/* Only COMMIT and ROLLBACK come after a statement that lags. */
static bool script(void *opaque, const char *sql, bool is_slow, struct error *err)
{
    struct connection *connection = opaque;

    if (connection->lagging)
        return query(connection, &(struct db_statement){.sql = sql}, NULL, err);
    return may_send(connection, sql, err) &&
           (PQsendQuery(connection->handle, sql) || fail_connection(connection->handle, err)) &&
           collect(connection, is_slow, NULL, err);
}

static const char *script_named(const char *name)
{
    return (const char *)embedded_find(postgres_scripts, name)->bytes.ptr;
}

static const char *option_of(const PQconninfoOption *options, const char *keyword)
{
    for (; options && options->keyword; options++)
        if (strcmp(options->keyword, keyword) == 0)
            return options->val;
    return NULL;
}

bool store_check_url(const char *database_url, struct error *err)
{
    AUTO(options_free) PQconninfoOption *options = PQconninfoParse(database_url, NULL);

    if (!option_of(options, "dbname"))
        return fail_as(err, ERROR_INVALID, "it must look like postgresql://USER@HOST/DATABASE");
    return !option_of(options, "password") ||
           fail_as(err, ERROR_INVALID, "keep the password out of it, in passwordFile");
}

/* libpq's own default would fall back to plain text, and believe any certificate. */
static const char *default_ssl_mode(const char *url)
{
    AUTO(options_free) PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *host = option_of(options, "host");
    bool is_local = !host || (host[0] == '/' && !strchr(host, ',')) ||
                    names_find(NAMES("localhost", "127.0.0.1", "::1"), host) >= 0;

    return is_local && !option_of(options, "hostaddr") ? "prefer" : "verify-full";
}

static PGconn *handle_of(void *connection)
{
    return ((struct connection *)connection)->handle;
}

static void disconnect(void *connection)
{
    PQfinish(handle_of(connection));
    free(connection);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

/* The URL overrides what stands before it. */
static bool connect(const struct store *store, void **out, struct error *err)
{
    const char *url = store->shared.database_url;
    struct connection *connection = calloc(1, sizeof *connection);

    if (!connection)
        return fail_memory(err);
    PGconn *handle = connection->handle = PQconnectdbParams(
        NAMES("application_name", "connect_timeout", "keepalives_idle", "tcp_user_timeout",
              "target_session_attrs", "sslmode", "dbname", "client_encoding", "password"),
        NAMES("lazaret", "5", "10", "15000", "primary", default_ssl_mode(url), url, "UTF8",
              store->shared.password),
        1);

    PQsetNoticeProcessor(handle, ignore_notice, NULL);
    if (((PQstatus(handle) == CONNECTION_OK && PQsetnonblocking(handle, 1) == 0) ||
         fail_connection(handle, err)) &&
        script(connection, script_named("session.sql"), false, err)) {
        *out = connection;
        return true;
    }
    disconnect(connection);
    return false;
}

/* A server has nothing to say to an idle connection but goodbye. */
static bool is_sound(void *connection)
{
    struct pollfd socket = {PQsocket(handle_of(connection)), POLLIN, 0};

    return !((struct connection *)connection)->is_preparing &&
           PQtransactionStatus(handle_of(connection)) == PQTRANS_IDLE && poll(&socket, 1, 0) == 0;
}

static bool defer_references(void *connection, bool deferred, struct error *err)
{
    return script(connection, script_named(deferred ? "defer.sql" : "insist.sql"), true, err);
}

bool postgres_listen(void *connection, int *socket, struct error *err)
{
    *socket = PQsocket(handle_of(connection));
    return script(connection, "LISTEN " CHANNEL, false, err);
}

bool postgres_take_news(void *connection, struct store *store,
                        void (*spread)(struct store *store, const char *topic))
{
    bool is_alive = PQconsumeInput(handle_of(connection));

    for (PGnotify *notice; (notice = PQnotifies(handle_of(connection)));) {
        spread(store, notice->extra);
        PQfreemem(notice);
    }
    return is_alive;
}

/* libpq reads its certificates and its password file at every connection: those that the URL or the
 * environment names, and otherwise those in the user's home. */
static bool pin_files(struct store *store, json_t *written, json_t *read, struct error *err)
{
    const struct passwd *user = getpwuid(geteuid());
    const char *home = getenv("HOME") ? getenv("HOME") : user ? user->pw_dir : "";
    void *connection;

    (void)written;
    if (!connect(store, &connection, err))
        return false;
    AUTO(options_free) PQconninfoOption *options = PQconninfo(handle_of(connection));

    disconnect(connection);
    for (const char *const *key = NAMES("sslrootcert", "sslcert", "sslkey", "sslcrl", "passfile");
         *key; key++) {
        const char *path = option_of(options, *key);

        if (path && access(path, F_OK) == 0 && !json_push(read, json_string(path), err))
            return false;
    }
    return json_push(read, json_sprintf("%s/.postgresql/root.crt", home), err);
}

const struct db_driver postgres_driver = {
    .connect = connect,
    .disconnect = disconnect,
    .is_sound = is_sound,
    .query = query,
    .script = script,
    .defer_references = defer_references,
    .pin_files = pin_files,
    .begin = "BEGIN ISOLATION LEVEL READ COMMITTED;"
             "SELECT pg_advisory_xact_lock(" WRITE_LOCK ")",
    .begin_beside = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                    "SELECT pg_advisory_xact_lock_shared(" WRITE_LOCK ")",
    .begin_unguarded = "BEGIN ISOLATION LEVEL READ COMMITTED",
    .lock = "SELECT pg_advisory_xact_lock($1)",
    .announce = "SELECT pg_notify('" CHANNEL "', $1)",
    .begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
                      "SET LOCAL idle_in_transaction_session_timeout = 0",
    .tables = "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()",
};
