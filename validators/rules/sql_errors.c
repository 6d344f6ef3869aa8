#include "validators/rules/sql_errors.h"

static struct phrase suggestion(const char *const *known, const char *typed)
{
    const char *nearest = names_nearest(known, typed);

    return nearest ? phrase_of(". Did you mean %s?", nearest) : (struct phrase){""};
}

static struct phrase advise_on_table(const struct evidence *evidence, const char *typed)
{
    const char *known[POLICY_MAX_INPUTS + POLICY_MAX_OUTPUTS + 1] = {0};
    size_t count = 0;

    for (size_t i = 0; i < evidence->table_count; i++)
        if (evidence->tables[i].sql_name)
            known[count++] = evidence->tables[i].sql_name;
    struct phrase advice = suggestion(known, typed);

    return advice.text[0] ? advice : phrase_of(". The tables are: %s", names_join(known).text);
}

static struct phrase advise_on_column(const struct evidence *evidence, const char *qualified)
{
    const char *dot = strrchr(qualified, '.'), *typed = dot ? dot + 1 : qualified;
    AUTO_ARENA struct arena arena = {0};
    size_t count = 0;

    for (size_t i = 0; i < evidence->table_count; i++)
        count += evidence->tables[i].schema->field_count;
    const char **known = arena_alloc(&arena, count + 1, sizeof *known);

    count = 0;
    for (size_t i = 0; known && i < evidence->table_count; i++)
        for (size_t j = 0; j < evidence->tables[i].schema->field_count; j++) {
            const struct field *field = &evidence->tables[i].schema->fields[j];
            struct phrase name = database_column_name(field);

            if (field->has_scale && sqlite3_stricmp(field->name, typed) == 0)
                return phrase_of(". SQL sees this number as %s, a whole count of its smallest unit",
                                 name.text);
            if (strcmp(name.text, typed) != 0)
                known[count++] = arena_copy(&arena, slice_text(name.text));
        }
    return known ? suggestion(known, typed) : (struct phrase){""};
}

static struct phrase advise_on_own_output(const struct evidence *evidence, const char *column)
{
    (void)evidence;
    (void)column;
    return phrase_of(". A query under equals cannot read the output that it checks");
}

static struct phrase advise_on_function(const struct evidence *evidence, const char *function)
{
    (void)evidence;
    (void)function;
    return phrase_of(". A query must give the same answer each time");
}

static const struct {
    const char *prefix; /* of SQLite's message */
    struct phrase (*advise)(const struct evidence *evidence, const char *rest);
} advisers[] = {
    {"no such table: ", advise_on_table},
    {"no such column: ", advise_on_column},
    {"access to ", advise_on_own_output},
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

bool sql_fail_compiling(const struct evidence *evidence, const struct rule *rule, sqlite3 *handle,
                        struct error *err)
{
    const char *message = sqlite3_errmsg(handle);
    struct phrase advice = {""};

    if (sqlite3_errcode(handle) == SQLITE_AUTH)
        advice = phrase_of(": " SQL_ONE_SELECT);
    for (size_t i = 0; i < COUNT(advisers); i++)
        if (slice_starts_with(slice_text(message), slice_text(advisers[i].prefix)))
            advice = advisers[i].advise(evidence, message + strlen(advisers[i].prefix));
    return fail_as(err, ERROR_INVALID, "%s%s%s",
                   position(rule->sql.query, sqlite3_error_offset(handle)).text, message,
                   advice.text);
}
