#include "validators/rules/computed.h"

#include "common/policy/clean_csv.h"
#include "common/wire/pack.h"
#include "validators/rules/job_order.h"
#include "validators/rules/kinds.h"
#include "validators/rules/sql_result.h"

struct computing {
    struct rule_check check;
    struct sql_budget budget;
    struct writer files;
};

/* The reply's data `fields` is {NAME: [{name, type, scale}]}. */
static bool tell_fields(const struct rule_check *check, const struct output *output,
                        struct error *err)
{
    const struct schema *schema = evidence_output(check->evidence, output)->schema;
    json_t *list = json_array();

    if (!json_object_get(check->reply->data, "fields"))
        reply_data(check->reply, "fields", json_object());
    if (!json_put(json_object_get(check->reply->data, "fields"), output->name, list, err))
        return false;
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count;
         field++)
        if (!json_push(list,
                       json_pack("{ss ss so*}", "name", field->name, "type",
                                 field_type_names[field->type], "scale",
                                 field->has_scale ? json_integer(field->scale) : NULL),
                       err))
            return false;
    return true;
}

/* The fault of the query or of the data becomes a finding. Any other stays an error. */
static bool report_fault(const struct rule_check *check, const struct output *output,
                         const struct error *err)
{
    bool is_fault = err->kind == ERROR_INVALID || err->kind == ERROR_BAD_INPUT;

    if (is_fault)
        reply_finding(check->reply,
                      &(struct finding){.rule = check->name, .file = slice_text(output->pattern)},
                      "table %s: %s", output->name, err->text);
    return is_fault;
}

bool computed_lint(const struct rule_check *check, struct error *err)
{
    const struct policy *policy = &check->evidence->policy;
    struct sql_budget budget = sql_budget(&check->evidence->limits);

    for (const struct output *output = policy->outputs;
         output < policy->outputs + policy->table_count; output++)
        if (output->made_by == MADE_BY_SQL &&
            !(sql_make(check->evidence, output, &budget, NULL, err) &&
              tell_fields(check, output, err)))
            return report_fault(check, output, err);
    return true;
}

static bool make_rows(struct computing *computing, const struct output *output, struct error *err)
{
    struct evidence *evidence = computing->check.evidence;

    if (output->made_by == MADE_BY_SQL)
        return sql_make(evidence, output, &computing->budget, evidence->spare, err);
    struct rows_writer rows = rows_begin(evidence->spare, output->schema.kinds);

    if (!totals_make(&computing->check, output, &rows, err))
        return false;
    rows_end(&rows);
    return result_within_rows(&evidence->limits, rows.count, err);
}

static bool make_table(struct computing *computing, const struct output *output, struct error *err)
{
    struct evidence *evidence = computing->check.evidence;
    struct slice rows;

    return make_rows(computing, output, err) && evidence_take_spare(evidence, &rows, err) &&
           evidence_fill(evidence, output, rows, err);
}

struct csv_file {
    const struct schema *schema;
    struct writer *out;
};

/* In the field's own words, where it has some for what is missing, true or false. */
static void write_cell(struct writer *out, const struct field *field, const struct cell *cell)
{
    const char *const *words = cell->kind == CELL_MISSING     ? field->missing_values
                               : field->type != FIELD_BOOLEAN ? NULL
                               : cell->integer                ? field->true_values
                                                              : field->false_values;

    if (words && words[0])
        clean_add_text(out, slice_text(words[0]));
    else
        clean_add_cell(out, field, cell);
}

static bool write_row(void *context, const struct row *row, struct error *err)
{
    const struct csv_file *csv = context;
    uint64_t start = writer_position(csv->out);

    (void)err;
    for (size_t i = 0; i < csv->schema->field_count; i++) {
        writer_add_text(csv->out, i ? "," : "");
        write_cell(csv->out, &csv->schema->fields[i], &row->cells[i]);
    }
    clean_end_row(csv->out, start);
    return true;
}

static bool write_file(const struct table *table, struct writer *out, struct error *err)
{
    struct pack_mark mark = pack_begin(out, slice_text(table->name));

    clean_add_header(out, table->schema);
    if (!scan_table((struct keyed_table){.table = table}, NULL, write_row,
                    &(struct csv_file){table->schema, out}, err))
        return false;
    pack_end(out, mark);
    return true;
}

static bool compute_all(struct computing *computing, const json_t *names, struct error *err)
{
    struct evidence *evidence = computing->check.evidence;
    const json_t *name;
    size_t i;

    json_array_foreach (names, i, name) {
        const struct output *output = policy_table(&evidence->policy, json_string_value(name));

        if (!make_table(computing, output, err))
            return report_fault(&computing->check, output, err);
        if (!write_file(evidence_output(evidence, output), &computing->files, err) ||
            !tell_fields(&computing->check, output, err))
            return false;
    }
    return writer_flush(&computing->files, err);
}

bool rules_make_tables(void *state, const struct request *request, struct reply *reply,
                       struct error *err)
{
    AUTO_EVIDENCE struct evidence evidence = {
        .has_aggregate_inputs =
            json_text_is(json_object_get(request->args, "made_by"), maker_names[MADE_BY_TOTALS])};
    struct computing computing = {.check = {&evidence, reply, CHECK_COMPUTE, ACTION_REJECT},
                                  .budget = sql_budget(&request->limits)};
    int files;

    (void)state;
    if (!evidence_declare(request, &evidence, err) || !evidence_read(request, &evidence, err) ||
        !job_order_forget(&evidence, err) || !request_file(request, "files", &files, err))
        return false;
    writer_init(&computing.files, files);
    reply_check(reply, CHECK_COMPUTE, database_version());
    return compute_all(&computing, json_object_get(request->args, "tables"), err);
}
