#include "validators/rules/database.h"

#include <time.h>

#include "validators/rules/sql_arithmetic.h"
#include "validators/rules/sql_errors.h"
#include "validators/rules/sql_expressions.h"
#include "validators/rules/sql_functions.h"
#include "validators/rules/sql_memory.h"

enum { STEPS_BETWEEN_CHECKS = 4000, MAX_VALUE_BYTES = 64 * MIB };

const char *database_version(void)
{
    return "rules 3, SQLite " SQLITE_VERSION;
}

struct sql_budget sql_budget(const struct limits *limits)
{
    return (struct sql_budget){(int64_t)limits->sql_steps,
                               clock_monotonic() + (int64_t)limits->sql_time};
}

void database_close(struct database *database)
{
    sqlite3_finalize(database->written);
    sqlite3_finalize(database->statement);
    sqlite3_close(database->handle);
    if (database->system.zName)
        sqlite3_vfs_unregister(&database->system);
    for (size_t i = 0; database->sources && i < database->order.evidence->table_count; i++)
        source_free(&database->sources[i]);
    free(database->sources);
    keymap_free(&database->known.by_double);
    rewrite_free(&database->rewrite);
    arena_free(&database->expression_text);
    *database = (struct database){0};
}

static bool starts_with(const char *name, const char *start)
{
    return sqlite3_strnicmp(name, start, (int)strlen(start)) == 0;
}

static bool is_sqlites_own(const char *table)
{
    return starts_with(table, "pragma_") || starts_with(table, "sqlite_");
}

/* A verdict must be repeatable, so a query learns nothing of chance, time or the host. */
static bool is_ambient(const char *function)
{
    for (const char *const *start =
             NAMES("random", "current_", "sqlite_", "fts", "rtree", "load_extension", "changes",
                   "total_changes", "last_insert_rowid");
         *start; start++)
        if (starts_with(function, *start))
            return true;
    return false;
}

/* To connect a virtual table, SQLite compiles a change to its schema that it never runs. */
static int authorize(void *context, int action, const char *table, const char *detail,
                     const char *schema, const char *view)
{
    const struct read_watcher *watcher = context;
    bool allowed = action == SQLITE_SELECT || action == SQLITE_RECURSIVE;

    (void)schema;
    (void)view;
    if (action == SQLITE_READ && watcher->note)
        watcher->note(watcher->context, table, detail);
    if (action == SQLITE_READ)
        allowed =
            strcmp(detail, "ROWID") == 0 ? !starts_with(table, "pragma_") : !is_sqlites_own(table);
    if (action == SQLITE_UPDATE)
        allowed = strcmp(table, "sqlite_master") == 0;
    if (action == SQLITE_FUNCTION)
        allowed = !is_ambient(detail);
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int must_stop(void *context)
{
    struct sql_budget *budget = context;

    budget->steps -= STEPS_BETWEEN_CHECKS;
    return budget->steps < 0 || clock_monotonic() > budget->deadline;
}

static int refuse_clock(sqlite3_vfs *system, sqlite3_int64 *now)
{
    struct database *database =
        (struct database *)(void *)((char *)system - offsetof(struct database, system));

    database->has_read_clock = true;
    *now = 0;
    return SQLITE_ERROR;
}

/* Its temporary files are in memory. SQLite sorts much faster in runs that it writes to those than
 * in one list. */
static int connect_database(struct database *database)
{
    const sqlite3_vfs *usual = sqlite3_vfs_find("memdb");

    if (!usual || setenv("TZ", "UTC0", 1) != 0)
        return SQLITE_NOMEM;
    tzset();
    database->system = *usual;
    database->system.zName = "no clock";
    database->system.xCurrentTimeInt64 = refuse_clock;
    sqlite3_hard_heap_limit64((int64_t)sql_memory_allowed(database->order.evidence));
    int code = sqlite3_vfs_register(&database->system, false);

    return code == SQLITE_OK ? sqlite3_open_v2(":memory:", &database->handle,
                                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                               database->system.zName)
                             : code;
}

static int confine_queries(struct database *database)
{
    sqlite3 *handle = database->handle;
    const char *kept[] = {"json_each", "json_tree", NULL};
    int code = sqlite3_exec(handle, "PRAGMA temp_store = FILE", NULL, NULL, NULL);

    sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_limit(handle, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(handle, STEPS_BETWEEN_CHECKS, must_stop, database->order.budget);
    /* Otherwise a misspelt column in double quotes is quietly taken for text. */
    if (code == SQLITE_OK)
        code = sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_drop_modules(handle, kept);
    return code == SQLITE_OK ? sqlite3_set_authorizer(handle, authorize, &database->watcher) : code;
}

static int add_functions(struct database *database)
{
    int code = sql_functions_add(database->handle);

    if (code == SQLITE_OK)
        code = sql_rounding_add(database->handle, &database->known);
    if (code == SQLITE_OK)
        code = sql_statistics_add(database->handle, &database->known);
    return code == SQLITE_OK && database->order.dialect == DIALECT_PLAIN
               ? sql_arithmetic_add(database->handle, &database->known)
               : code;
}

/* A table that is withheld does not exist in the database. */
static int add_tables(struct database *database)
{
    const struct evidence *evidence = database->order.evidence;
    int code = SQLITE_OK;

    if (!(database->sources = calloc(evidence->table_count, sizeof *database->sources)))
        return SQLITE_NOMEM;
    for (size_t i = 0; i < evidence->table_count && code == SQLITE_OK; i++) {
        database->sources[i] = (struct source){&evidence->tables[i], database->order.dialect,
                                               .known = &database->known};
        if (!sql_why_withheld(&database->order, i))
            code = source_attach(database->handle, &database->sources[i]);
    }
    return code;
}

static struct guess guess_column(const void *context, struct slice name)
{
    const struct database *database = context;
    struct guess guess = GUESS(FIELD_ANY);

    for (size_t i = 0; i < database->order.evidence->table_count; i++) {
        const struct schema *schema = database->sources[i].table->schema;

        for (size_t j = 0; database->sources[i].is_read && j < schema->field_count; j++)
            if (slice_equal_nocase(slice_text(schema->fields[j].name), name))
                guess = guess_either(guess, (struct guess){.type = schema->fields[j].type,
                                                           .scale = schema->fields[j].scale});
    }
    return guess;
}

static bool compile(struct database *database, const char *query, sqlite3_stmt **out,
                    struct error *err)
{
    sqlite3_stmt *second = NULL;
    const char *rest;

    if (sqlite3_prepare_v2(database->handle, query, -1, out, &rest) != SQLITE_OK)
        return sql_fail_compiling(database, query == database->order.query, err);
    bool is_one =
        sqlite3_prepare_v2(database->handle, rest, -1, &second, NULL) == SQLITE_OK && !second;

    sqlite3_finalize(second);
    if (!is_one || !*out || !sqlite3_stmt_readonly(*out) || sqlite3_stmt_isexplain(*out) ||
        sqlite3_column_count(*out) == 0)
        return fail_as(err, ERROR_INVALID, SQL_ONE_SELECT);
    return sqlite3_bind_parameter_count(*out) == 0 ||
           fail_as(err, ERROR_INVALID,
                   "a query takes no parameters of this kind. Write the value out, or read a "
                   "task's with (SELECT NAME FROM " PARAMETERS_TABLE ")");
}

static bool compile_for_running(struct database *database, const char *query, struct error *err)
{
    AUTO_BUFFER struct buffer indexed = buffer_new(TOKENS_MAX_BYTES);

    expressions_to_columns(database, slice_text(query), &indexed);
    return compile(database, indexed.len ? buffer_text(&indexed) : query, &database->statement,
                   err);
}

bool database_open(const struct sql_order *order, struct database *out, struct error *err)
{
    static int (*const steps[])(struct database *) = {connect_database, confine_queries,
                                                      add_functions, add_tables};

    out->order = *order;
    out->rewrite = (struct rewrite){.column = guess_column, .context = out};
    for (size_t i = 0; i < COUNT(steps); i++) {
        int code = steps[i](out);

        if (code != SQLITE_OK)
            return fail(err, "SQLite: %s", sqlite3_errstr(code));
    }
    if (!compile(out, order->query, &out->written, err) ||
        !sql_patterns_lint(slice_text(order->query), err))
        return false;
    if (order->dialect == DIALECT_MINOR)
        return compile_for_running(out, order->query, err);
    return sql_rewrite(slice_text(order->query), &out->rewrite, err) &&
           compile_for_running(out, buffer_text(&out->rewrite.text), err) &&
           (sqlite3_column_count(out->statement) == database_width(out) ||
            fail_as(err, ERROR_INVALID, SQL_ONE_SELECT));
}

bool database_next(struct database *database)
{
    database->code = sqlite3_step(database->statement);
    return database->code == SQLITE_ROW && !database->has_read_clock;
}

bool database_finish(const struct database *database, struct error *err)
{
    if (database->has_read_clock)
        return fail_as(
            err, ERROR_BAD_INPUT,
            "the query asked for the time 'now', and must give the same answer each time");
    return database->code == SQLITE_DONE || database->code == SQLITE_ROW ||
           sql_fail_running(database, err);
}

const char *database_column_name(const struct database *database, int position)
{
    const char *name = sqlite3_column_name(database->written, position);

    return name ? name : "";
}

static int find_column(const struct database *database, const char *name)
{
    for (int i = 0; i < database_width(database); i++)
        if (sqlite3_stricmp(database_column_name(database, i), name) == 0)
            return i;
    return -1;
}

int database_position(const struct database *database, const struct field *field, bool *is_minor)
{
    int position =
        field->has_scale ? find_column(database, phrase_of("%s_minor", field->name).text) : -1;

    *is_minor = position >= 0;
    return *is_minor ? position : find_column(database, field->name);
}
