/* `sql`: a query that must return no row, or whose rows must be exactly the output's. */
#include "validators/lib/keys/key.h"
#include "validators/rules/kinds.h"
#include "validators/rules/sql_tolerance.h"

enum { MAX_COUNTED_ROWS = 1000000, QUOTED_COLUMNS = 8 };

struct query {
    const struct rule_check *check;
    struct sql_budget budget;
    struct database database;
    struct keyed_table output;     /* its key is the columns that are read from the result */
    struct cell *cells;            /* one for each column of the output */
    struct result_column *columns; /* one for each column of the key */
    struct buffer key;
};

static void query_free(struct query *query)
{
    database_close(&query->database);
    free(query->cells);
    free(query->columns);
    buffer_free(&query->key);
}

static const struct field *key_field(const struct query *query, size_t i)
{
    return &query->output.table->schema->fields[query->output.key.at[i]];
}

static bool require_columns(const struct query *query, struct error *err)
{
    for (size_t i = 0; i < query->output.key.count; i++) {
        const struct field *field = key_field(query, i);

        if (field->type == FIELD_NUMBER && !field->has_scale)
            return fail_as(err, ERROR_INVALID, "%s needs a scale to be compared exactly",
                           field->name);
        if (query->columns[i].position < 0)
            return fail_as(err, ERROR_INVALID,
                           "the query returns no column %s. Name one so with AS, or list those "
                           "that it does return under columns",
                           field->name);
    }
    return (size_t)database_width(&query->database) == query->output.key.count ||
           fail_as(err, ERROR_INVALID, "the query returns %d columns, but %zu are compared",
                   database_width(&query->database), query->output.key.count);
}

/* In a query that needs no plain value, `*` and a name such as amount mean what they do where there
 * is only amount_minor. */
static bool compile(const struct rule *rule, struct query *query, struct error *err)
{
    struct sql_order order = {query->check->evidence,
                              rule->sql.query,
                              DIALECT_MINOR,
                              rule->output,
                              rule->sql.is_equality ? QUERY_EQUALS : QUERY_INSPECTS,
                              &query->budget};

    if (database_open(&order, &query->database, err))
        return true;
    database_close(&query->database);
    order.dialect = DIALECT_PLAIN;
    return database_open(&order, &query->database, err);
}

static bool query_open(const struct rule_check *check, const struct rule *rule, struct query *query,
                       struct error *err)
{
    const struct table *output = evidence_output(check->evidence, rule->output);

    *query = (struct query){
        .check = check,
        .budget = sql_budget(&check->evidence->limits),
        .output = {output, rule->sql.is_equality ? rule->sql.columns : output->key},
        .cells = calloc(output->schema->field_count, sizeof *query->cells),
        .columns = calloc(output->schema->field_count, sizeof *query->columns),
        .key = buffer_new(KEY_BUFFER_BYTES),
    };
    if (!query->cells || !query->columns)
        return fail_memory(err);
    if (!compile(rule, query, err))
        return false;
    for (size_t i = 0; i < query->output.key.count; i++)
        query->columns[i] = result_column_for(&query->database, key_field(query, i));
    return !rule->sql.is_equality || require_columns(query, err);
}

/* Encodes the result's row as a key of the output. Gives the field that does not fit, or NULL. */
static const struct field *read_key(struct query *query)
{
    buffer_clear(&query->key);
    for (size_t i = 0; i < query->output.key.count; i++)
        if (query->columns[i].position < 0 ||
            !result_cell(&query->database, &query->columns[i],
                         result_datum(&query->database, query->columns[i].position),
                         &query->cells[query->output.key.at[i]]))
            return key_field(query, i);
    key_encode(query->cells, query->output.key, &query->key);
    return NULL;
}

static bool query_report_failure(const struct query *query, const struct error *failure)
{
    if (failure->kind == ERROR_BAD_INPUT)
        rule_check_abandon(query->check, slice_text(query->output.table->name), 0, failure->text);
    return failure->kind == ERROR_BAD_INPUT;
}

static struct phrase quote_result(const struct query *query)
{
    const struct database *database = &query->database;
    struct phrase out = {""};
    struct cell cell;

    for (int i = 0;
         i < database_width(database) && i < QUOTED_COLUMNS && !query->check->evidence->is_discreet;
         i++) {
        struct datum datum = result_datum(database, i);
        struct field field = {.type = datum.type == SQLITE_INTEGER ? FIELD_INTEGER : FIELD_STRING};
        struct result_column column = {.field = &field};

        if (result_cell(database, &column, datum, &cell))
            out = phrase_of("%s%s%s %s", out.text, i ? ", " : "", database_column_name(database, i),
                            quote_cell(query->check, &field, &cell).text);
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

    while (returned.count < MAX_COUNTED_ROWS && database_next(&query->database))
        if (fault_count(&returned, slice_text(query->output.table->name), 0) &&
            !describe_first(query, &returned, err))
            return false;
    if (!database_finish(&query->database, err))
        return query_report_failure(query, err);
    fault_report(query->check, &returned,
                 (struct wording){.what = returned.count == MAX_COUNTED_ROWS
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
    while (database_next(&query->database)) {
        const struct field *unfit = read_key(query);

        if (unfit) {
            rule_check_abandon(query->check, slice_text(query->output.table->name), 0,
                               phrase_of("the query gives a %s that is not a whole %s", unfit->name,
                                         unfit->scale ? "count of its smallest unit" : "number")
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
    return database_finish(&query->database, err) ? compare_rows(&comparison, err)
                                                  : query_report_failure(query, err);
}

bool sql_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    AUTO(query_free) struct query query = {0};

    if (!query_open(check, rule, &query, err))
        return false;
    if (rule->sql.tolerances)
        return tolerance_check(check, rule, &query.database, query.columns, err) ||
               query_report_failure(&query, err);
    return rule->sql.is_equality ? check_equality(&query, err) : check_no_rows(&query, err);
}

bool sql_lint(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    AUTO(query_free) struct query query = {0};

    return query_open(check, rule, &query, err);
}
