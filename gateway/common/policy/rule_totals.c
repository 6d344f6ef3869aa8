/* `totals`: the output has a row for each group of an input's rows.
 * `controlTotal`: a column of the output adds up to what a column of an input does. */
#include "common/policy/parse.h"

static bool parse_sums(struct node node, struct policy *policy, const struct rule *rule,
                       const struct input *from, struct column_pairs *out, struct error *err)
{
    if (!column_pairs_parse(node, &rule->output->schema, &from->schema, &policy->arena, out, err))
        return false;
    if (out->input.count > RULE_MAX_VALUES)
        return node_fail(node, err, "sum takes at most %d columns", RULE_MAX_VALUES);
    for (size_t i = 0; i < out->input.count; i++)
        if (!field_require_amount(node, &from->schema.fields[out->input.at[i]], err))
            return false;
    return true;
}

static bool parse_count(struct node node, const struct schema *output, size_t *out,
                        struct error *err)
{
    *out = NO_COLUMN;
    return column_parse(node, output, out, err) &&
           (*out == NO_COLUMN || output->fields[*out].type == FIELD_INTEGER ||
            node_fail(node, err, "a count needs a column of type integer"));
}

static bool parse_dominance(struct node node, struct totals_rule *totals, struct error *err)
{
    const struct schema *input = &totals->from->schema;
    struct node of = node_get(node, "of"), percent = node_get(node, "maxPercent");

    totals->dominance.column = NO_COLUMN;
    totals->dominance.top = 1;
    return !node.value ||
           (node_mapping(node, NAMES("of", "top", "maxPercent"), err) && node_require(of, err) &&
            column_parse(of, input, &totals->dominance.column, err) &&
            field_require_amount(of, &input->fields[totals->dominance.column], err) &&
            node_quantity(node_get(node, "top"), UNIT_COUNT, 1, RULE_MAX_TOP,
                          &totals->dominance.top, err) &&
            node_require(percent, err) &&
            node_quantity(percent, UNIT_COUNT, 1, 99, &totals->dominance.max_percent, err));
}

static bool parse_totals(struct node node, struct policy *policy, struct rule *rule,
                         struct error *err)
{
    const struct schema *output = &rule->output->schema;
    struct totals_rule *totals = &rule->totals;

    totals->complete = true;
    totals->contributor = NO_COLUMN;
    return node_mapping(node,
                        NAMES("from", "groupBy", "sum", "count", "complete", "contributor",
                              "minimumGroupSize", "dominance"),
                        err) &&
           input_reference_parse(node_get(node, "from"), policy, &totals->from, err) &&
           column_pairs_parse(node_get(node, "groupBy"), output, &totals->from->schema,
                              &policy->arena, &totals->group, err) &&
           parse_sums(node_get(node, "sum"), policy, rule, totals->from, &totals->sums, err) &&
           parse_count(node_get(node, "count"), output, &totals->count, err) &&
           node_bool(node_get(node, "complete"), &totals->complete, err) &&
           column_parse(node_get(node, "contributor"), &totals->from->schema, &totals->contributor,
                        err) &&
           node_quantity(node_get(node, "minimumGroupSize"), UNIT_COUNT, 1, INT32_MAX,
                         &totals->minimum_size, err) &&
           parse_dominance(node_get(node, "dominance"), totals, err);
}

static enum coverage totals_cover(const struct rule *rule, size_t column)
{
    const struct totals_rule *totals = &rule->totals;

    if (columns_have(totals->sums.output, column) || column == totals->count)
        return COVERAGE_RECOMPUTED;
    if (columns_have(totals->group.output, column))
        return totals->complete ? COVERAGE_RECOMPUTED : COVERAGE_CONSTRAINED;
    return COVERAGE_FREE;
}

const struct rule_syntax totals_syntax = {"totals", parse_totals, totals_cover};

static bool parse_control_total(struct node node, struct policy *policy, struct rule *rule,
                                struct error *err)
{
    struct control_total_rule *total = &rule->control_total;

    return node_mapping(node, NAMES("from", "sum"), err) &&
           input_reference_parse(node_get(node, "from"), policy, &total->from, err) &&
           node_require(node_get(node, "sum"), err) &&
           parse_sums(node_get(node, "sum"), policy, rule, total->from, &total->sums, err);
}

static enum coverage control_total_covers(const struct rule *rule, size_t column)
{
    return columns_have(rule->control_total.sums.output, column) ? COVERAGE_CONSTRAINED
                                                                 : COVERAGE_FREE;
}

const struct rule_syntax control_total_syntax = {"controlTotal", parse_control_total,
                                                 control_total_covers};
