/* How much of each output column a job is free to choose. */
#include "common/policy/parse.h"

static const char *const coverage_names[] = {"free", "constrained", "recomputed"};

static bool is_constrained(const struct schema *schema, size_t column)
{
    const struct field *field = &schema->fields[column];
    const struct constraints *limits = &field->constraints;

    for (size_t i = 0; i < schema->foreign_key_count; i++)
        if (schema->foreign_keys[i].input && columns_have(schema->foreign_keys[i].columns, column))
            return true;
    return field->type == FIELD_BOOLEAN || limits->choices || limits->pattern ||
           ((limits->minimum || limits->exclusive_minimum) &&
            (limits->maximum || limits->exclusive_maximum));
}

/* A rule that only holds or warns lets any value through in the end, so it does not count. */
static enum coverage column_coverage(const struct output *output, size_t column)
{
    enum coverage best =
        is_constrained(output_columns(output), column) ? COVERAGE_CONSTRAINED : COVERAGE_FREE;

    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count;
         rule++) {
        enum coverage coverage = rule_syntaxes[rule->kind]->covers(rule, column);

        if (rule->action == ACTION_REJECT && coverage > best)
            best = coverage;
    }
    return best;
}

static enum coverage file_coverage(const struct output *output)
{
    if (output->kind == OUTPUT_FILE)
        return COVERAGE_FREE;
    for (size_t i = 0; i < output_columns(output)->field_count; i++)
        if (column_coverage(output, i) != COVERAGE_RECOMPUTED)
            return COVERAGE_CONSTRAINED;
    return COVERAGE_RECOMPUTED;
}

static bool add(json_t *list, const struct output *output, const char *column,
                enum coverage coverage)
{
    return json_array_append_new(list, json_pack("{ssssss}", "file", output->pattern, "column",
                                                 column, "coverage", coverage_names[coverage])) ==
           0;
}

json_t *policy_coverage(const struct policy *policy)
{
    AUTO_JSON json_t *list = json_array();

    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];

        if (output->kind != OUTPUT_TABLE && !add(list, output, "*", file_coverage(output)))
            return NULL;
        for (size_t j = 0; j < output->schema.field_count; j++)
            if (!add(list, output, output->schema.names[j], column_coverage(output, j)))
                return NULL;
    }
    return TAKE(list);
}
