/* `totals`: the output has a row for each group of an input's rows.
 * `controlTotal`: a column of the output adds up to what a column of an input does. */
#include "common/base/decimal.h"
#include "common/policy/parse.h"

static bool parse_sums(struct node node, const struct schema *output, struct arena *arena,
                       const struct input *from, struct column_pairs *out, struct error *err)
{
    if (!column_pairs_parse(node, output, &from->schema, arena, out, err))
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

bool suppression_parse(struct node node, struct totals_rule *totals, struct error *err)
{
    totals->contributor = NO_COLUMN;
    return column_parse(node_get(node, "contributor"), &totals->from->schema, &totals->contributor,
                        err) &&
           node_quantity(node_get(node, "minimumGroupSize"), UNIT_COUNT, 1, INT32_MAX,
                         &totals->minimum_size, err) &&
           parse_dominance(node_get(node, "dominance"), totals, err);
}

/* null stands for an empty cell. */
static bool parse_cell(struct node node, const struct field *field, struct arena *arena,
                       struct cell *out, struct error *err)
{
    const char *text = NULL;
    bool is_true = false;

    if (json_is_null(node.value))
        return true;
    if (json_is_object(node.value))
        return node_mapping(node, NAMES("parameter"), err) &&
               parameter_cell(node_get(node, "parameter"), field, out, err);
    out->kind = field_cell_kind(field);
    if (field->type == FIELD_BOOLEAN) {
        bool is_read = node_bool(node, &is_true, err);

        out->integer = is_true;
        return is_read;
    }
    if (!scalar_parse(node, arena, &text, err))
        return false;
    out->text = slice_text(text);
    return out->kind == CELL_TEXT || decimal_parse(out->text, field->scale, &out->integer) ||
           node_fail(node, err, "%s must be a plain number with at most %u decimals", node.key,
                     field->scale);
}

static bool parse_filter(struct node node, const struct schema *input, struct arena *arena,
                         struct filter *out, struct error *err)
{
    bool is_list = json_is_array(node.value);
    size_t count = is_list ? json_array_size(node.value) : 1;
    struct cell *values = arena_alloc(arena, count, sizeof *values);

    if (!values)
        return fail_memory(err);
    *out = (struct filter){schema_find(input, node.key), values, count};
    if (out->column == NO_COLUMN)
        return node_fail_unknown(node, "column", node.key, input->names, err);
    if (input->fields[out->column].is_pseudonymous)
        return node_fail(node, err, "\"%s\" holds pseudonyms, which no value equals", node.key);
    if (count == 0 || count > FILTER_MAX_VALUES)
        return node_fail(node, err, "%s takes 1 to %d values", node.key, FILTER_MAX_VALUES);
    for (size_t i = 0; i < count; i++)
        if (!parse_cell(is_list ? node_at(node, i) : node, &input->fields[out->column], arena,
                        &values[i], err))
            return false;
    return true;
}

static bool parse_filters(struct node node, struct arena *arena, struct totals_rule *totals,
                          struct error *err)
{
    struct filter *filters = arena_alloc(arena, json_object_size(node.value), sizeof *filters);
    const char *name;
    json_t *value;

    if (!filters)
        return fail_memory(err);
    totals->filters = filters;
    json_object_foreach (node.value, name, value)
        if (!parse_filter(node_get(node, name), &totals->from->schema, arena,
                          &filters[totals->filter_count++], err))
            return false;
    return node_mapping(node, NULL, err);
}

bool totals_parse(struct node node, const struct schema *output, struct arena *arena,
                  struct totals_rule *totals, struct error *err)
{
    totals->complete = true;
    return column_pairs_parse(node_get(node, "groupBy"), output, &totals->from->schema, arena,
                              &totals->group, err) &&
           parse_sums(node_get(node, "sum"), output, arena, totals->from, &totals->sums, err) &&
           parse_count(node_get(node, "count"), output, &totals->count, err) &&
           parse_filters(node_get(node, "where"), arena, totals, err) &&
           suppression_parse(node, totals, err);
}

static bool parse_totals(struct node node, struct policy *policy, struct rule *rule,
                         struct error *err)
{
    struct totals_rule *totals = &rule->totals;

    return node_mapping(node, NAMES(TOTALS_KEYS, "complete"), err) &&
           input_reference_parse(node_get(node, "from"), policy, &totals->from, err) &&
           totals_parse(node, &rule->output->schema, &policy->arena, totals, err) &&
           node_bool(node_get(node, "complete"), &totals->complete, err);
}

bool totals_keeps_row(const struct totals_rule *totals, const struct cell *row)
{
    for (const struct filter *filter = totals->filters;
         filter < totals->filters + totals->filter_count; filter++) {
        size_t i = 0;

        while (i < filter->value_count && !cell_equal(&row[filter->column], &filter->values[i]))
            i++;
        if (i == filter->value_count)
            return false;
    }
    return true;
}

const struct totals_rule *output_totals(const struct output *output, size_t index)
{
    if (output->totals && index-- == 0)
        return output->totals;
    for (size_t i = 0; i < output->rule_count; i++)
        if (output->rules[i].kind == RULE_TOTALS && index-- == 0)
            return &output->rules[i].totals;
    return NULL;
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
           parse_sums(node_get(node, "sum"), &rule->output->schema, &policy->arena, total->from,
                      &total->sums, err);
}

static enum coverage control_total_covers(const struct rule *rule, size_t column)
{
    return columns_have(rule->control_total.sums.output, column) ? COVERAGE_CONSTRAINED
                                                                 : COVERAGE_FREE;
}

const struct rule_syntax control_total_syntax = {"controlTotal", parse_control_total,
                                                 control_total_covers};
