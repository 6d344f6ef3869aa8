/* `sql`: a query that must return no row, or whose result the output must equal. The text is
 * compiled only in the rules worker. */
#include <ctype.h>

#include "common/base/buffer.h"
#include "common/base/decimal.h"
#include "common/policy/parse.h"

bool sql_name_parse(struct node table, struct slice name, struct arena *arena, const char **out,
                    struct error *err)
{
    AUTO_BUFFER struct buffer plain = buffer_new(KIB);
    bool after_gap = false;

    for (size_t i = 0; i < name.len; i++) {
        bool is_kept = isalnum(name.ptr[i]) || name.ptr[i] == '_' || name.ptr[i] > INT8_MAX;

        if (is_kept && after_gap && plain.len)
            buffer_add_byte(&plain, '_');
        if (is_kept)
            buffer_add_byte(&plain, name.ptr[i]);
        after_gap = !is_kept;
    }
    *out = plain.len ? arena_copy(arena, buffer_slice(&plain)) : "output";
    return *out ? node_name(node_get(table, "table"), out, err) : fail_memory(err);
}

bool sql_names_check(struct node node, const struct policy *policy, struct error *err)
{
    const char *names[POLICY_MAX_INPUTS + POLICY_MAX_OUTPUTS];
    size_t count = 0;

    for (size_t i = 0; i < policy->input_count; i++)
        names[count++] = policy->inputs[i].table;
    for (size_t i = 0; i < policy->output_count; i++)
        if (policy->outputs[i].kind != OUTPUT_FILE)
            names[count++] = policy->outputs[i].table;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (slice_equal_nocase(slice_text(names[i]), slice_text(names[j])))
                return node_fail(node, err,
                                 "two tables are called %s in SQL. Give one of them another name "
                                 "with its key \"table\"",
                                 names[i]);
    return true;
}

static bool parse_columns(struct node node, const struct schema *schema, struct arena *arena,
                          struct columns *out, struct error *err)
{
    if (node.value)
        return columns_parse(node, schema, arena, out, err);
    size_t *all = arena_alloc(arena, schema->field_count, sizeof *all);

    if (!all)
        return fail_memory(err);
    for (size_t i = 0; i < schema->field_count; i++)
        all[i] = i;
    *out = (struct columns){all, schema->field_count};
    return true;
}

static bool parse_tolerance(struct node node, struct arena *arena, int64_t *out, struct error *err)
{
    const char *text = NULL;

    return scalar_parse(node, arena, &text, err) &&
           ((decimal_parse(slice_text(text), TOLERANCE_SCALE, out) && *out > 0) ||
            node_fail(node, err,
                      "a tolerance is a plain number above 0 and up to 9000000, such as 0.01"));
}

/* One for every number with a scale outside the primary key, or a mapping from columns. */
static bool parse_tolerances(struct node node, struct arena *arena, struct rule *rule,
                             struct error *err)
{
    const struct schema *schema = output_columns(rule->output);
    struct columns compared = rule->sql.columns;
    size_t count = 0;

    if (!node.value)
        return true;
    if (rule->output->original || output_is_computed(rule->output))
        return node_fail(node, err,
                         "a tolerance needs a table that the job writes and Lazaret renders, so "
                         "that the exact values can be shown");
    int64_t *tolerances = arena_alloc(arena, compared.count, sizeof *tolerances);

    if (!tolerances)
        return fail_memory(err);
    rule->sql.tolerances = tolerances;
    for (size_t i = 0; i < compared.count; i++) {
        const struct field *field = &schema->fields[compared.at[i]];
        struct node own = json_is_object(node.value) ? node_get(node, field->name) : node;

        if (!own.value || columns_have(schema->primary_key, compared.at[i]) ||
            !(json_is_object(node.value) ? field_is_amount(field) : field->has_scale))
            continue;
        if (!parse_tolerance(own, arena, &tolerances[i], err))
            return false;
        count++;
    }
    return (count > 0 && count >= json_object_size(node.value)) ||
           node_fail(
               node, err,
               "a tolerance is for compared columns that are amounts, outside the primary key");
}

bool policy_corrects(const struct policy *policy)
{
    for (size_t i = 0; i < policy->output_count; i++)
        for (size_t j = 0; j < policy->outputs[i].rule_count; j++)
            if (rule_corrects(&policy->outputs[i].rules[j]))
                return true;
    return false;
}

static bool parse(struct node node, struct policy *policy, struct rule *rule, struct error *err)
{
    struct node equals = node_get(node, "equals");
    struct sql_rule *sql = &rule->sql;

    if (!sql_names_check(node, policy, err))
        return false;
    if (!json_is_object(node.value))
        return node_text(node, &sql->query, err);
    sql->is_equality = true;
    return node_mapping(node, NAMES("equals", "columns", "tolerance"), err) &&
           node_require(equals, err) && node_text(equals, &sql->query, err) &&
           parse_columns(node_get(node, "columns"), output_columns(rule->output), &policy->arena,
                         &sql->columns, err) &&
           parse_tolerances(node_get(node, "tolerance"), &policy->arena, rule, err);
}

/* Nothing can be told from a query that must return no row, so it counts for nothing. */
static enum coverage covers(const struct rule *rule, size_t column)
{
    return columns_have(rule->sql.columns, column) ? COVERAGE_RECOMPUTED : COVERAGE_FREE;
}

const struct rule_syntax sql_syntax = {"sql", parse, covers};
