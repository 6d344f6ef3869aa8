/* `sql`: a query that must return no row, or whose rows must be exactly the output's. */
#include <math.h>

#include "validators/lib/keys/key.h"
#include "validators/rules/database.h"
#include "validators/rules/kinds.h"
#include "validators/rules/sql_functions.h"

enum { MAX_COUNTED_ROWS = 1000000, QUOTED_COLUMNS = 8 };
#define MAX_EXACT_REAL 9007199254740992.0 /* 2 to the 53 */

struct query {
    const struct rule_check *check;
    sqlite3_stmt *statement;
    int code;                  /* of the last step */
    struct keyed_table output; /* its key is the columns that are read from the result */
    struct cell *cells;        /* one for each column of the output */
    int *positions;            /* in the result, for each column of the key; -1 if absent */
    struct buffer key;
};

static void query_free(struct query *query)
{
    statement_free(&query->statement);
    free(query->cells);
    free(query->positions);
    buffer_free(&query->key);
}

static const struct field *key_field(const struct query *query, size_t i)
{
    return &query->output.table->schema->fields[query->output.key.at[i]];
}

static int result_position(sqlite3_stmt *statement, const struct field *field)
{
    struct phrase name = database_column_name(field);

    for (int i = 0; i < sqlite3_column_count(statement); i++)
        if (sqlite3_stricmp(sqlite3_column_name(statement, i), name.text) == 0)
            return i;
    return -1;
}

static bool require_columns(const struct query *query, struct error *err)
{
    for (size_t i = 0; i < query->output.key.count; i++) {
        const struct field *field = key_field(query, i);

        if (field->type == FIELD_NUMBER && !field->has_scale)
            return fail_as(err, ERROR_INVALID, "%s needs a scale to be compared exactly",
                           field->name);
        if (query->positions[i] < 0)
            return fail_as(err, ERROR_INVALID,
                           "the query returns no column %s. Name one so with AS, or list those "
                           "that it does return under columns",
                           database_column_name(field).text);
    }
    return (size_t)sqlite3_column_count(query->statement) == query->output.key.count ||
           fail_as(err, ERROR_INVALID, "the query returns %d columns, but %zu are compared",
                   sqlite3_column_count(query->statement), query->output.key.count);
}

static bool query_open(const struct rule_check *check, const struct rule *rule, struct query *query,
                       struct error *err)
{
    const struct table *output = evidence_output(check->evidence, rule->output);

    *query = (struct query){
        .check = check,
        .output = {output, rule->sql.is_equality ? rule->sql.columns : output->key},
        .cells = calloc(output->schema->field_count, sizeof *query->cells),
        .positions = calloc(output->schema->field_count, sizeof *query->positions),
        .key = buffer_new(KEY_BUFFER_BYTES),
    };
    if (!query->cells || !query->positions)
        return fail_memory(err);
    if (!database_prepare(check->evidence, rule, &query->statement, err))
        return false;
    for (size_t i = 0; i < query->output.key.count; i++)
        query->positions[i] = result_position(query->statement, key_field(query, i));
    return !rule->sql.is_equality || require_columns(query, err);
}

static bool query_next(struct query *query)
{
    query->code = sqlite3_step(query->statement);
    return query->code == SQLITE_ROW;
}

/* False if the value cannot be a cell of this kind without loss. */
static bool read_cell(sqlite3_stmt *statement, int position, enum cell_kind kind, struct cell *out)
{
    int type = sqlite3_column_type(statement, position);

    *out = (struct cell){.kind = type == SQLITE_NULL ? CELL_MISSING : kind};
    if (out->kind == CELL_TEXT) {
        const uint8_t *text = sqlite3_column_text(statement, position);

        out->text = slice_of(text, (size_t)sqlite3_column_bytes(statement, position));
        return text != NULL;
    }
    double real = sqlite3_column_double(statement, position);

    out->integer = sqlite3_column_int64(statement, position);
    return type == SQLITE_NULL || type == SQLITE_INTEGER ||
           (type == SQLITE_FLOAT && fabs(real) < MAX_EXACT_REAL && real == (double)out->integer);
}

/* Encodes the result's row as a key of the output. Gives the field that does not fit, or NULL. */
static const struct field *read_key(struct query *query)
{
    buffer_clear(&query->key);
    for (size_t i = 0; i < query->output.key.count; i++)
        if (query->positions[i] < 0 ||
            !read_cell(query->statement, query->positions[i], field_cell_kind(key_field(query, i)),
                       &query->cells[query->output.key.at[i]]))
            return key_field(query, i);
    key_encode(query->cells, query->output.key, &query->key);
    return NULL;
}

/* Any failure but a spent limit would come again on a second try, so it is a finding. Some of
 * SQLite's messages quote a value, so only those known not to are shown. */
static bool query_report_failure(const struct query *query, struct error *err)
{
    const struct evidence *evidence = query->check->evidence;
    const char *message = sqlite3_errmsg(sqlite3_db_handle(query->statement));

    if (!database_within_limits(evidence, query->code, err))
        return false;
    if (names_find(NAMES("integer overflow", "malformed JSON", SQL_BAD_SCALE), message) < 0)
        message = sqlite3_errstr(query->code);
    rule_check_abandon(query->check, slice_text(query->output.table->name), 0,
                       phrase_of("the query failed with \"%s\"", message).text);
    return true;
}

static struct phrase quote_result(const struct query *query)
{
    sqlite3_stmt *statement = query->statement;
    struct phrase out = {""};
    struct cell cell;

    for (int i = 0; i < sqlite3_column_count(statement) && i < QUOTED_COLUMNS &&
                    !query->check->evidence->is_discreet;
         i++) {
        bool is_integer = sqlite3_column_type(statement, i) == SQLITE_INTEGER;

        if (read_cell(statement, i, is_integer ? CELL_INTEGER : CELL_TEXT, &cell))
            out = phrase_of("%s%s%s %s", out.text, i ? ", " : "", sqlite3_column_name(statement, i),
                            quote_cell(query->check, &(struct field){0}, &cell).text);
    }
    return out;
}

/* A result that has the output's key points at a row of the file. */
static bool describe_first(struct query *query, struct fault *fault, struct error *err)
{
    struct position at = {0};

    fault->example = quote_result(query);
    if (query->output.key.count && !read_key(query) &&
        !scan_locate(query->output, buffer_slice(&query->key), &at, err))
        return false;
    if (at.line)
        fault->first = at;
    return true;
}

static bool check_no_rows(struct query *query, struct error *err)
{
    struct fault returned = {0};

    while (returned.count < MAX_COUNTED_ROWS && query_next(query))
        if (fault_count(&returned, slice_text(query->output.table->name), 0) &&
            !describe_first(query, &returned, err))
            return false;
    if (query->code != SQLITE_DONE && query->code != SQLITE_ROW)
        return query_report_failure(query, err);
    fault_report(query->check, &returned,
                 (struct wording){.what = query->code == SQLITE_ROW
                                              ? "or more found by the rule's query"
                                              : "found by the rule's query"});
    return true;
}

struct comparison {
    const struct query *query;
    struct keymap owed; /* an entry's value is how many more such rows the output needs */
    struct fault surplus, omitted;
};

static void comparison_free(struct comparison *comparison)
{
    keymap_free(&comparison->owed);
}

static bool settle_row(void *context, const struct row *row, struct error *err)
{
    struct comparison *comparison = context;
    struct entry *entry = keymap_find(&comparison->owed, row->key);

    (void)err;
    if (entry && entry->values[0] > 0)
        entry->values[0]--;
    else
        fault_count_key(&comparison->surplus, comparison->query->check, comparison->query->output,
                        row);
    return true;
}

static bool compare_rows(struct comparison *comparison, struct error *err)
{
    const struct query *query = comparison->query;
    const struct keymap *owed = &comparison->owed;
    struct fault *omitted = &comparison->omitted;

    if (!scan_table(query->output, owed, settle_row, comparison, err))
        return false;
    for (const struct entry *entry = NULL; (entry = keymap_next(owed, entry));)
        for (int64_t i = 0; i < entry->values[0]; i++)
            if (fault_count(omitted, slice_text(query->output.table->name), 0))
                omitted->example = quote_key(query->check, query->output, keymap_key(owed, entry));
    fault_report(query->check, &comparison->surplus,
                 (struct wording){.what = "that the rule's query does not give"});
    fault_report(query->check, omitted, (struct wording){.what = "of the rule's query left out"});
    return true;
}

static bool check_equality(struct query *query, struct error *err)
{
    AUTO(comparison_free) struct comparison comparison = {.query = query};
    struct keymap *owed = &comparison.owed;

    if (!keymap_init(owed, 1, query->output.table->row_count, err))
        return false;
    while (query_next(query)) {
        const struct field *unfit = read_key(query);

        if (unfit) {
            rule_check_abandon(query->check, slice_text(query->output.table->name), 0,
                               phrase_of("the query gives a %s that is not a whole number",
                                         database_column_name(unfit).text)
                                   .text);
            return true;
        }
        if (!buffer_ok(&query->key, err))
            return false;
        struct entry *entry = keymap_add(owed, keymap_hash(owed, buffer_slice(&query->key)));

        if (!entry)
            return fail_memory(err);
        entry->values[0]++;
    }
    return query->code == SQLITE_DONE ? compare_rows(&comparison, err)
                                      : query_report_failure(query, err);
}

bool sql_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    AUTO(query_free) struct query query = {0};

    return query_open(check, rule, &query, err) &&
           (rule->sql.is_equality ? check_equality(&query, err) : check_no_rows(&query, err));
}

bool sql_lint(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    AUTO(query_free) struct query query = {0};

    return query_open(check, rule, &query, err);
}
