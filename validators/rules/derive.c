#include "validators/rules/derive.h"

#include <inttypes.h>

#include "common/policy/staged.h"
#include "validators/rules/sql_result.h"

#define ROW_TABLE "the present row"

/* It starts zeroed, and may not move. */
struct expression {
    const struct field *field;
    size_t at; /* among the input's fields */
    struct input input;
    struct table table;
    struct evidence evidence;
    char *query;
    struct database database;
    struct result_column result;
    struct cell *operands;
};

static void expression_free(struct expression *expression)
{
    database_close(&expression->database);
    sqlite3_free(expression->query);
    arena_free(&expression->evidence.arena);
}

static bool declare_operands(struct expression *expression, const struct schema *schema,
                             const struct limits *limits, struct error *err)
{
    struct columns operands = expression->field->operands;
    struct arena *arena = &expression->evidence.arena;
    struct field *fields = arena_alloc(arena, operands.count + 1, sizeof *fields);

    if (!fields ||
        !(expression->operands = arena_alloc(arena, operands.count + 1, sizeof(struct cell))))
        return fail_memory(err);
    fields[0].name = " "; /* a table needs a column, even for an expression that reads none */
    for (size_t i = 0; i < operands.count; i++)
        fields[i] = schema->fields[operands.at[i]];
    expression->input.schema =
        (struct schema){.fields = fields, .field_count = operands.count + !operands.count};
    expression->table =
        (struct table){ROW_TABLE, ROW_TABLE, &expression->input.schema, .row_count = UINT32_MAX};
    expression->evidence.policy = (struct policy){.inputs = &expression->input, .input_count = 1};
    expression->evidence.limits = *limits;
    expression->evidence.tables = &expression->table;
    expression->evidence.table_count = 1;
    return true;
}

/* Takes `query` over. */
static bool compile(struct expression *expression, char *query, struct sql_budget *budget,
                    struct error *err)
{
    struct sql_order order = {&expression->evidence, query, DIALECT_MINOR, .budget = budget,
                              .purpose = QUERY_INSPECTS};

    database_close(&expression->database);
    sqlite3_free(expression->query);
    if (!(expression->query = query))
        return fail_memory(err);
    if (database_open(&order, &expression->database, err))
        return database_width(&expression->database) == 1 ||
               fail_as(err, ERROR_INVALID, "it must be one expression");
    const char *place = strstr(err->text, " of the query: ");

    return place && fail_as(err, err->kind, "%s", place + strlen(" of the query: "));
}

/* A sum or a window would meet the one row again and again. SQLite allows neither in a condition.
 */
static bool expression_open(struct expression *expression, const struct schema *schema, size_t at,
                            const struct limits *limits, struct sql_budget *budget,
                            struct error *err)
{
    const struct field *field = expression->field = &schema->fields[at];

    expression->at = at;
    expression->result = (struct result_column){field, .is_minor = field->has_scale};
    if (!declare_operands(expression, schema, limits, err))
        return false;
    if (compile(expression,
                sqlite3_mprintf("SELECT 1 FROM \"" ROW_TABLE "\" WHERE (%s\n)", field->compute),
                budget, err) &&
        compile(expression, sqlite3_mprintf("SELECT (%s\n) FROM \"" ROW_TABLE "\"", field->compute),
                budget, err))
        return true;
    return strstr(err->text, "no such column") &&
           fail_as(err, err->kind,
                   "%s (it can read the fields of the file and the computed ones above it, and a "
                   "number with a scale as NAME_minor)",
                   err->text);
}

/* A value that cannot be made is ERROR_BAD_INPUT, whose text is for a finding. */
static bool evaluate(struct expression *expression, struct cell *row, struct error *err)
{
    const struct field *field = expression->field;
    struct database *database = &expression->database;
    struct cell *out = &row[expression->at];

    for (size_t i = 0; i < field->operands.count; i++)
        expression->operands[i] = row[field->operands.at[i]];
    if (!source_present(database->sources, expression->operands))
        return fail_memory(err);
    if (!database_next(database))
        return database_finish(database, err) && fail(err, "an expression gave no row");
    if (result_cell(database, &expression->result, result_datum(database, 0), out) &&
        (field->type != FIELD_BOOLEAN || (uint64_t)out->integer <= 1))
        return true;
    return fail_as(err, ERROR_BAD_INPUT, "the value is not %s",
                   field->has_scale ? "a whole count of the field's smallest unit. Its owner can "
                                      "add round()"
                                    : "of the field's type");
}

struct expressions {
    struct expression each[INPUT_MAX_COMPUTED];
    size_t count;
};

static void expressions_free(struct expressions *all)
{
    while (all->count)
        expression_free(&all->each[--all->count]);
}

static bool report(const struct staged *staged, const struct field *field, struct reply *reply,
                   const struct error *err)
{
    struct finding finding = {CHECK_INPUT, .row = staged->line, .column = field->name};

    if (err->kind != ERROR_BAD_INPUT)
        return false;
    reply_data(reply, "part", json_integer((json_int_t)staged->part));
    reply_finding(reply, &finding, "%s cannot be computed on line %" PRIu64 ": %s.", field->name,
                  staged->line, err->text);
    return true;
}

bool rules_derive(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    struct sql_budget budget = sql_budget(&request->limits);
    AUTO_STAGED struct staged staged = {0};
    AUTO(expressions_free) struct expressions all = {0};

    (void)state;
    reply_check(reply, CHECK_INPUT, database_version());
    if (!staged_open(request, false, &staged, err))
        return false;
    const struct schema *schema = &staged.input->schema;

    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].compute &&
            !expression_open(&all.each[all.count++], schema, i, &request->limits, &budget, err))
            return fail_within(err, "field %s", schema->names[i]);
    while (staged_next(&staged)) {
        for (size_t i = 0; i < all.count; i++)
            if (!evaluate(&all.each[i], staged.cells, err))
                return report(&staged, all.each[i].field, reply, err);
        rows_add(&staged.out, staged.line, staged.cells);
    }
    return staged_finish(&staged, err);
}

/* A pattern is compiled, and the clock asked for, only when there is a value to work on. */
static bool try_on_a_row(struct expression *expression, const struct schema *schema,
                         struct error *err)
{
    AUTO_FREE struct cell *row = calloc(schema->field_count, sizeof *row);

    if (!row)
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++)
        row[i] = (struct cell){field_cell_kind(&schema->fields[i]), 1, SLICE("1")};
    return evaluate(expression, row, err) ||
           (err->kind == ERROR_BAD_INPUT &&
            ((!expression->database.has_read_clock && !strstr(err->text, "regular expression")) ||
             fail_as(err, ERROR_INVALID, "%s", err->text)));
}

static bool lint_field(const struct rule_check *check, const struct input *input, size_t at,
                       struct error *err)
{
    const struct limits *limits = &check->evidence->limits;
    AUTO(expression_free) struct expression expression = {0};
    struct sql_budget budget = sql_budget(limits);

    if (expression_open(&expression, &input->schema, at, limits, &budget, err) &&
        try_on_a_row(&expression, &input->schema, err))
        return true;
    if (err->kind != ERROR_INVALID)
        return false;
    reply_finding(check->reply, &(struct finding){CHECK_POLICY, .file = slice_text(input->name)},
                  "field %s: compute: %s", input->schema.names[at], err->text);
    return true;
}

bool derive_lint(const struct rule_check *check, struct error *err)
{
    const struct policy *policy = &check->evidence->policy;

    for (const struct input *input = policy->inputs; input < policy->inputs + policy->input_count;
         input++)
        for (size_t i = 0; i < input->schema.field_count; i++)
            if (input->schema.fields[i].compute && !lint_field(check, input, i, err))
                return false;
    return true;
}
