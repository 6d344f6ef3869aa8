#include "validators/rules/database.h"

#include "validators/rules/sql_errors.h"
#include "validators/rules/sql_functions.h"

enum { STEPS_BETWEEN_CLOCK_READS = 1000, MAX_VALUE_BYTES = 64 * MIB };

struct database {
    sqlite3 *handle;
    const struct rule *rule; /* whose query is in force; NULL while the tables are being loaded */
    int64_t deadline;
    bool is_loaded[POLICY_MAX_INPUTS + POLICY_MAX_OUTPUTS];
};

const char *database_version(void)
{
    return "rules 1, SQLite " SQLITE_VERSION;
}

struct phrase database_column_name(const struct field *field)
{
    return phrase_of("%s%s", field->name, field->has_scale ? "_minor" : "");
}

void database_free(struct database *database)
{
    if (database)
        sqlite3_close_v2(database->handle);
    free(database);
}

bool database_within_limits(const struct evidence *evidence, int code, struct error *err)
{
    if (code == SQLITE_INTERRUPT)
        return fail(err, "the query ran past the sqlTime limit of %s",
                    units_format(UNIT_MILLISECONDS, evidence->limits.sql_time).text);
    return code != SQLITE_NOMEM ||
           fail(err, "the query needs more than half of the workerMemory limit of %s",
                units_format(UNIT_BYTES, evidence->limits.worker_memory).text);
}

static bool fail_sqlite(const struct evidence *evidence, int code, struct error *err)
{
    return database_within_limits(evidence, code, err) &&
           fail(err, "SQLite: %s", sqlite3_errstr(code));
}

/* A verdict must be repeatable, so a query gets no source of chance. */
static int authorize(void *context, int action, const char *table, const char *detail,
                     const char *schema, const char *view)
{
    const struct rule *rule = ((const struct database *)context)->rule;
    bool allowed = !rule || action == SQLITE_SELECT || action == SQLITE_RECURSIVE;

    (void)schema;
    (void)view;
    if (rule && action == SQLITE_READ)
        allowed = !rule->sql.is_equality || sqlite3_stricmp(table, rule->output->table) != 0;
    if (rule && action == SQLITE_FUNCTION)
        allowed = names_find(NAMES("random", "randomblob", "load_extension", "fts3_tokenizer",
                                   "current_date", "current_time", "current_timestamp"),
                             detail) < 0;
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int is_past_deadline(void *context)
{
    const struct database *database = context;

    return database->rule && clock_monotonic() > database->deadline;
}

/* Runs and frees `text`. */
static int execute(sqlite3 *handle, sqlite3_str *text)
{
    char *statement = sqlite3_str_finish(text);
    int code = statement ? sqlite3_exec(handle, statement, NULL, NULL, NULL) : SQLITE_NOMEM;

    sqlite3_free(statement);
    return code;
}

/* A number with no scale, and a year, are text in a cell but must compare as numbers. */
static const char *affinity(const struct field *field)
{
    if (field_cell_kind(field) == CELL_INTEGER)
        return "INTEGER";
    return field->type == FIELD_NUMBER || field->type == FIELD_YEAR ? "NUMERIC" : "TEXT";
}

static bool create_table(const struct evidence *evidence, const struct table *table,
                         struct error *err)
{
    sqlite3 *handle = evidence->database->handle;
    sqlite3_str *text = sqlite3_str_new(handle);

    sqlite3_str_appendf(text, "CREATE TABLE \"%w\" (", table->sql_name);
    for (size_t i = 0; i < table->schema->field_count; i++) {
        const struct field *field = &table->schema->fields[i];

        sqlite3_str_appendf(text, "%s\"%w\" %s", i ? ", " : "", database_column_name(field).text,
                            affinity(field));
    }
    sqlite3_str_appendall(text, ")");
    int code = execute(handle, text);

    if (code == SQLITE_ERROR)
        return fail_as(err, ERROR_INVALID, "%s cannot be a table in SQL: %s", table->name,
                       sqlite3_errmsg(handle));
    return code == SQLITE_OK || fail_sqlite(evidence, code, err);
}

static int configure(struct database *database)
{
    sqlite3 *handle = database->handle;
    int code = sqlite3_exec(handle, "PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF", NULL,
                            NULL, NULL);

    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(handle, STEPS_BETWEEN_CLOCK_READS, is_past_deadline, database);
    /* Otherwise a misspelt column in double quotes is quietly taken for text. */
    if (code == SQLITE_OK)
        code = sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    if (code == SQLITE_OK)
        code = sql_functions_add(handle);
    return code == SQLITE_OK ? sqlite3_set_authorizer(handle, authorize, database) : code;
}

static bool open_database(struct evidence *evidence, struct error *err)
{
    struct database *database = evidence->database = calloc(1, sizeof *database);

    if (!database)
        return fail_memory(err);
    sqlite3_hard_heap_limit64((int64_t)(evidence->limits.worker_memory / 2));
    int code = sqlite3_open_v2(":memory:", &database->handle,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    if (code == SQLITE_OK)
        code = configure(database);
    if (code != SQLITE_OK)
        return fail_sqlite(evidence, code, err);
    for (size_t i = 0; i < evidence->table_count; i++)
        if (evidence->tables[i].sql_name && !create_table(evidence, &evidence->tables[i], err))
            return false;
    return true;
}

struct loading {
    const struct evidence *evidence;
    sqlite3_stmt *insert;
};

static int bind_cell(sqlite3_stmt *insert, int position, const struct cell *cell)
{
    if (cell->kind == CELL_INTEGER)
        return sqlite3_bind_int64(insert, position, cell->integer);
    if (cell->kind == CELL_MISSING)
        return sqlite3_bind_null(insert, position);
    return sqlite3_bind_text64(insert, position, (const char *)cell->text.ptr, cell->text.len,
                               SQLITE_STATIC, SQLITE_UTF8);
}

static bool insert_row(void *context, const struct row *row, struct error *err)
{
    const struct loading *loading = context;
    int width = sqlite3_bind_parameter_count(loading->insert), code = SQLITE_OK;

    for (int i = 0; i < width && code == SQLITE_OK; i++)
        code = bind_cell(loading->insert, i + 1, &row->cells[i]);
    if (code == SQLITE_OK)
        code = sqlite3_step(loading->insert);
    sqlite3_reset(loading->insert);
    return code == SQLITE_DONE || fail_sqlite(loading->evidence, code, err);
}

static int prepare_insert(sqlite3 *handle, const struct table *table, sqlite3_stmt **out)
{
    sqlite3_str *text = sqlite3_str_new(handle);

    sqlite3_str_appendf(text, "INSERT INTO \"%w\" VALUES (?", table->sql_name);
    for (size_t i = 1; i < table->schema->field_count; i++)
        sqlite3_str_appendall(text, ", ?");
    sqlite3_str_appendall(text, ")");
    char *statement = sqlite3_str_finish(text);
    int code = statement ? sqlite3_prepare_v2(handle, statement, -1, out, NULL) : SQLITE_NOMEM;

    sqlite3_free(statement);
    return code;
}

/* Without an index, a subquery that looks a key up would read the whole table for each row. */
static int index_key(sqlite3 *handle, const struct table *table)
{
    if (table->key.count == 0)
        return SQLITE_OK;
    sqlite3_str *text = sqlite3_str_new(handle);

    sqlite3_str_appendf(text, "CREATE INDEX \"%w key\" ON \"%w\" (", table->sql_name,
                        table->sql_name);
    for (size_t i = 0; i < table->key.count; i++)
        sqlite3_str_appendf(text, "%s\"%w\"", i ? ", " : "",
                            database_column_name(&table->schema->fields[table->key.at[i]]).text);
    sqlite3_str_appendall(text, ")");
    return execute(handle, text);
}

static bool load_table(const struct evidence *evidence, const struct table *table,
                       struct error *err)
{
    sqlite3 *handle = evidence->database->handle;
    AUTO_STATEMENT sqlite3_stmt *insert = NULL;
    int code = sqlite3_exec(handle, "BEGIN", NULL, NULL, NULL);

    if (code == SQLITE_OK)
        code = prepare_insert(handle, table, &insert);
    if (code == SQLITE_OK && !scan_table((struct keyed_table){.table = table}, NULL, insert_row,
                                         &(struct loading){evidence, insert}, err))
        return false;
    if (code == SQLITE_OK)
        code = index_key(handle, table);
    if (code == SQLITE_OK)
        code = sqlite3_exec(handle, "COMMIT", NULL, NULL, NULL);
    return code == SQLITE_OK || fail_sqlite(evidence, code, err);
}

/* Goes by the query's text, which can name too many tables but never too few. */
static bool load_named_tables(const struct evidence *evidence, const char *query, struct error *err)
{
    for (size_t i = 0; i < evidence->table_count; i++) {
        const struct table *table = &evidence->tables[i];

        if (evidence->database->is_loaded[i] || !table->sql_name ||
            !strcasestr(query, table->sql_name))
            continue;
        if (!load_table(evidence, table, err))
            return false;
        evidence->database->is_loaded[i] = true;
    }
    return true;
}

static bool compile(const struct evidence *evidence, const struct rule *rule, sqlite3_stmt **out,
                    struct error *err)
{
    sqlite3 *handle = evidence->database->handle;
    AUTO_STATEMENT sqlite3_stmt *second = NULL;
    const char *rest;
    int code = sqlite3_prepare_v2(handle, rule->sql.query, -1, out, &rest);

    if (code != SQLITE_OK)
        return database_within_limits(evidence, code, err) &&
               sql_fail_compiling(evidence, rule, handle, err);
    if (!*out || !sqlite3_stmt_readonly(*out) || sqlite3_stmt_isexplain(*out) ||
        sqlite3_column_count(*out) == 0 ||
        sqlite3_prepare_v2(handle, rest, -1, &second, NULL) != SQLITE_OK || second)
        return fail_as(err, ERROR_INVALID, SQL_ONE_SELECT);
    return sqlite3_bind_parameter_count(*out) == 0 ||
           fail_as(err, ERROR_INVALID, "a query takes no parameters. Write the value out");
}

bool database_prepare(struct evidence *evidence, const struct rule *rule, sqlite3_stmt **out,
                      struct error *err)
{
    if (!evidence->database && !open_database(evidence, err))
        return false;
    evidence->database->rule = NULL;
    if (!load_named_tables(evidence, rule->sql.query, err))
        return false;
    evidence->database->rule = rule;
    evidence->database->deadline = clock_monotonic() + (int64_t)evidence->limits.sql_time;
    return compile(evidence, rule, out, err);
}
