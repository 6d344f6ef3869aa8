#include "validators/rules/sql_errors.h"

#include "validators/rules/sql_memory.h"

static struct phrase suggestion(const char *const *known, const char *typed)
{
    const char *nearest = names_nearest(known, typed);

    return nearest ? phrase_of(". Did you mean %s?", nearest) : (struct phrase){""};
}

const char *sql_why_withheld(const struct sql_order *order, size_t position)
{
    const struct policy *policy = &order->evidence->policy;

    if (position < policy->input_count)
        return policy->inputs[position].aggregate_only
                   ? "It is aggregateOnly: make a table of it with totals, and query that"
                   : NULL;
    if (position == policy->input_count + policy->output_count) /* the parameters */
        return NULL;
    const struct output *other = &policy->outputs[position - policy->input_count];

    if (other->kind == OUTPUT_FILE)
        return "That output has no rows";
    if (order->purpose == QUERY_EQUALS && other == order->output)
        return "A query under equals cannot read the output that it checks";
    if (order->purpose == QUERY_MAKES &&
        (other >= order->output || (other->from_job && !order->output->from_job)))
        return "A query can read only the inputs and the tables above it";
    return NULL;
}

static struct phrase advise_on_table(const struct database *database, const char *typed)
{
    const struct evidence *evidence = database->order.evidence;
    const char *known[POLICY_MAX_INPUTS + POLICY_MAX_OUTPUTS + 2] = {0};
    size_t count = 0;

    for (size_t i = 0; i < evidence->table_count; i++) {
        const char *name = evidence->tables[i].sql_name;
        const char *reason = sql_why_withheld(&database->order, i);

        if (!reason)
            known[count++] = name;
        else if (name && sqlite3_stricmp(name, typed) == 0)
            return phrase_of(". %s", reason);
    }
    struct phrase advice = suggestion(known, typed);

    return advice.text[0] || !count ? advice
                                    : phrase_of(". The tables are: %s", names_join(known).text);
}

static struct phrase advise_on_column(const struct database *database, const char *qualified)
{
    const struct evidence *evidence = database->order.evidence;
    const char *dot = strrchr(qualified, '.'), *typed = dot ? dot + 1 : qualified;
    AUTO_ARENA struct arena arena = {0};
    size_t count = 0;

    for (size_t i = 0; i < evidence->table_count; i++)
        count += database->sources[i].column_count;
    const char **known = arena_alloc(&arena, count + 1, sizeof *known);

    count = 0;
    for (size_t i = 0; known && i < evidence->table_count; i++)
        for (size_t j = 0; j < database->sources[i].column_count; j++) {
            struct source_column column = database->sources[i].columns[j];
            const struct field *field = &evidence->tables[i].schema->fields[column.field];
            struct phrase name = phrase_of("%s%s", field->name,
                                           field->has_scale && !column.is_decimal ? "_minor" : "");

            if (strcmp(name.text, typed) != 0)
                known[count++] = arena_copy(&arena, slice_text(name.text));
        }
    return known ? suggestion(known, typed) : (struct phrase){""};
}

static struct phrase advise_on_function(const struct database *database, const char *function)
{
    (void)database;
    (void)function;
    return phrase_of(". A query must give the same answer each time");
}

static const struct {
    const char *prefix; /* of SQLite's message */
    struct phrase (*advise)(const struct database *database, const char *rest);
} advisers[] = {
    {"no such table: ", advise_on_table},
    {"no such column: ", advise_on_column},
    {"not authorized to use function: ", advise_on_function},
};

static struct phrase position(const char *query, int offset)
{
    unsigned line = 1, column = 1;

    if (offset < 0)
        return (struct phrase){""};
    for (int i = 0; i < offset && query[i]; i++) {
        line += query[i] == '\n';
        column = query[i] == '\n' ? 1 : column + 1;
    }
    return phrase_of("line %u, column %u of the query: ", line, column);
}

bool sql_fail_compiling(const struct database *database, bool is_as_written, struct error *err)
{
    sqlite3 *handle = database->handle;
    const char *message = sqlite3_errmsg(handle);
    struct phrase advice = {""};

    if (!is_as_written)
        return fail_as(err, ERROR_INVALID,
                       "its arithmetic cannot be made exact (%s). Nest it less deeply, and give "
                       "each computed column a name with AS",
                       message);
    if (sqlite3_errcode(handle) == SQLITE_AUTH || strstr(message, "may not be"))
        advice = phrase_of(": " SQL_ONE_SELECT);
    for (size_t i = 0; i < COUNT(advisers); i++)
        if (slice_starts_with(slice_text(message), slice_text(advisers[i].prefix)))
            advice = advisers[i].advise(database, message + strlen(advisers[i].prefix));
    return fail_as(err, ERROR_INVALID, "%s%s%s",
                   position(database->order.query, sqlite3_error_offset(handle)).text, message,
                   advice.text);
}

/* For a query that ran too long. docs/owners/sql.md lists the joins that get no index. */
static const char *join_advice(const struct database *database)
{
    AUTO_BUFFER struct buffer tokens = buffer_new(TOKENS_MAX_BYTES);
    const char *advice = "";
    struct error ignored;

    if (!tokens_read(slice_text(database->order.query), &tokens, &ignored))
        return advice;
    for (const struct token *at = (const struct token *)tokens.ptr; at->kind != TOKEN_END; at++) {
        if (token_among(at, NAMES("full", "right")) && token_among(at + 1, NAMES("outer", "join")))
            return ". A FULL or RIGHT JOIN onto a subquery or a WITH name compares every pair of "
                   "rows: use a LEFT JOIN each way, or group a UNION ALL of both sides";
        if (token_is(at, "join"))
            advice = ". Join on equal columns, and work out any expression first, in a "
                     "WITH ... AS MATERIALIZED clause";
    }
    return advice;
}

/* Only SQLite's complaints about a JSON path quote a value. */
bool sql_fail_running(const struct database *database, struct error *err)
{
    const struct limits *limits = &database->order.evidence->limits;
    const char *message = sqlite3_errmsg(database->handle);

    if (database->code == SQLITE_CORRUPT)
        return fail(err, "a typed table is malformed");
    if (database->code == SQLITE_INTERRUPT && database->order.budget->steps < 0)
        return fail_as(err, ERROR_BAD_INPUT, "the query ran past the sqlSteps limit of %s%s",
                       units_format(UNIT_COUNT, limits->sql_steps).text, join_advice(database));
    if (database->code == SQLITE_INTERRUPT)
        return fail_as(err, ERROR_BAD_INPUT, "the query ran past the sqlTime limit of %s%s",
                       units_format(UNIT_MILLISECONDS, limits->sql_time).text,
                       join_advice(database));
    if (database->code == SQLITE_NOMEM || database->code == SQLITE_IOERR ||
        database->code == SQLITE_FULL)
        return sql_memory_refuse(database->order.evidence, err);
    return fail_as(err, ERROR_BAD_INPUT, "the query failed with \"%s\"",
                   strcasestr(message, "JSON path") ? "bad JSON path" : message);
}
