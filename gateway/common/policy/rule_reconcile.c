/* `reconcile`: the output lists the keys on which two inputs disagree. */
#include "common/base/buffer.h"
#include "common/base/decimal.h"
#include "common/policy/parse.h"

static const char *const side_keys[SIDE_COUNT] = {"left", "right"};

struct reading {
    struct node node;
    struct arena *arena;
    const struct schema *output;
    struct reconcile_rule *rule;
};

/* FIRST_SECOND, or NULL. */
static const char *joined(struct arena *arena, const char *first, const char *second)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);

    buffer_printf(&text, "%s_%s", first, second);
    return text.failed ? NULL : arena_copy(arena, buffer_slice(&text));
}

/* The column that `node` names, or else the one with the usual name, if the output has it. */
static bool parse_shown(const struct reading *reading, struct node node, const char *usual,
                        const struct field *source, size_t *out, struct error *err)
{
    if (!usual)
        return fail_memory(err);
    *out = schema_find(reading->output, usual);
    return column_parse(node, reading->output, out, err) &&
           (*out == NO_COLUMN ||
            fields_require_alike(node, &reading->output->fields[*out], source, err));
}

static bool parse_tolerance(struct node node, const struct field *field, struct arena *arena,
                            int64_t *out, struct error *err)
{
    const char *text = NULL;

    if (!node.value)
        return true;
    if (!field_require_amount(node, field, err) || !scalar_parse(node, arena, &text, err))
        return false;
    return (decimal_parse(slice_text(text), field->scale, out) && *out >= 0) ||
           node_fail(node, err,
                     "the tolerance of \"%s\" must be zero or more, in at most %u decimals",
                     field->name, field->scale);
}

static bool parse_difference(const struct reading *reading, struct node node,
                             const struct field *field, struct compared *out, struct error *err)
{
    struct node named = node_get(node, "difference"), tolerance = node_get(node, "tolerance");
    const char *usual = reading->rule->compared_count == 1
                            ? "difference"
                            : joined(reading->arena, field->name, "difference");

    if (!tolerance.value && field_is_amount(field))
        tolerance = node_get(reading->node, "tolerance");
    return parse_shown(reading, named, usual, field, &out->difference, err) &&
           (out->difference == NO_COLUMN || field_require_amount(named, field, err)) &&
           parse_tolerance(tolerance, field, reading->arena, &out->tolerance, err);
}

static bool parse_compared(const struct reading *reading, struct node node, struct compared *out,
                           struct error *err)
{
    bool is_long = json_is_object(node.value);
    struct node name = is_long ? node_get(node, "field") : node;
    const struct field *fields[SIDE_COUNT];

    if ((is_long &&
         !node_mapping(node, NAMES("field", "tolerance", "left", "right", "difference"), err)) ||
        !node_require(name, err))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct input *input = reading->rule->inputs[side];

        if (!column_parse(name, &input->schema, &out->source[side], err))
            return false;
        fields[side] = &input->schema.fields[out->source[side]];
        if (!parse_shown(reading, node_get(node, side_keys[side]),
                         joined(reading->arena, input->name, fields[side]->name), fields[side],
                         &out->shown[side], err))
            return false;
    }
    if (fields[SIDE_LEFT]->type == FIELD_NUMBER && reading->rule->sums_repeats &&
        !field_require_amount(name, fields[SIDE_LEFT], err))
        return false;
    return fields_require_alike(name, fields[SIDE_LEFT], fields[SIDE_RIGHT], err) &&
           parse_difference(reading, node, fields[SIDE_LEFT], out, err);
}

static bool parse_compare(const struct reading *reading, struct error *err)
{
    struct node node = node_get(reading->node, "compare");
    bool is_list = json_is_array(node.value);
    size_t count = is_list ? json_array_size(node.value) : node.value != NULL;

    if (count > RULE_MAX_VALUES)
        return node_fail(node, err, "compare takes at most %d columns", RULE_MAX_VALUES);
    if (!node.value)
        return node_fail(node, err, "\"compare\" is missing. Write [] to match on the key alone");
    reading->rule->compared_count = count;
    for (size_t i = 0; i < count; i++)
        if (!parse_compared(reading, is_list ? node_at(node, i) : node, &reading->rule->compared[i],
                            err))
            return false;
    return true;
}

static bool parse_sides(const struct reading *reading, struct policy *policy, struct error *err)
{
    struct reconcile_rule *rule = reading->rule;
    struct node key = node_get(reading->node, "key");

    if (!node_require(key, err) ||
        !columns_parse(key, reading->output, reading->arena, &rule->key, err))
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!input_reference_parse(node_get(reading->node, side_keys[side]), policy,
                                   &rule->inputs[side], err))
            return false;
        struct input *input = (struct input *)rule->inputs[side]; /* still being built */

        if (!columns_parse(key, &input->schema, reading->arena, &rule->input_keys[side], err) ||
            !columns_require_alike(key, reading->output, rule->key, &input->schema,
                                   rule->input_keys[side], err))
            return false;
        if (input->key.count == 0)
            input->key = rule->input_keys[side];
    }
    return rule->inputs[SIDE_LEFT] != rule->inputs[SIDE_RIGHT] ||
           node_fail(node_get(reading->node, "right"), err, "left and right are the same input");
}

static bool check_statuses(const struct reading *reading, struct error *err)
{
    const struct reconcile_rule *rule = reading->rule;
    const struct field *field = &reading->output->fields[rule->status];
    const char *const *choices = field->constraints.choices;
    enum match end = rule->lists_matches ? MATCH_COUNT : MATCH_EQUAL;

    if (field->type != FIELD_STRING)
        return node_fail(reading->node, err, "the status column \"%s\" must have type string",
                         field->name);
    for (enum match match = 0; choices && match < end; match++)
        if (names_find(choices, rule->statuses[match]) < 0 &&
            (match != MATCH_DIFFERS || rule->compared_count))
            return node_fail(reading->node, err,
                             "the enum of \"%s\" lacks the status \"%s\". Add it, or rename the "
                             "status under statuses",
                             field->name, rule->statuses[match]);
    return true;
}

static bool parse_statuses(const struct reading *reading, struct error *err)
{
    static const char *const keys[] = {"missingInLeft", "missingInRight", "differs", "matches",
                                       NULL};
    struct reconcile_rule *rule = reading->rule;
    struct node node = node_get(reading->node, "statuses");
    const char *first = rule->inputs[SIDE_LEFT]->schema.names[rule->compared[0].source[SIDE_LEFT]];

    for (enum side side = 0; side < SIDE_COUNT; side++)
        rule->statuses[side] = joined(reading->arena, "missing_in", rule->inputs[side]->name);
    rule->statuses[MATCH_DIFFERS] =
        rule->compared_count == 1 ? joined(reading->arena, first, "differs") : "differs";
    rule->statuses[MATCH_EQUAL] = "matches";
    rule->status = schema_find(reading->output, "status");
    if (columns_have(rule->key, rule->status))
        rule->status = NO_COLUMN;
    if (!node_mapping(node, keys, err) ||
        !column_parse(node_get(reading->node, "status"), reading->output, &rule->status, err))
        return false;
    for (enum match match = 0; match < MATCH_COUNT; match++) {
        if (!rule->statuses[match])
            return fail_memory(err);
        if (!node_text(node_get(node, keys[match]), &rule->statuses[match], err))
            return false;
    }
    return rule->status == NO_COLUMN || check_statuses(reading, err);
}

static bool parse(struct node node, struct policy *policy, struct rule *rule, struct error *err)
{
    struct reading reading = {node, &policy->arena, &rule->output->schema, &rule->reconcile};
    unsigned sums = 0, lists_all = 0;

    if (!node_mapping(node,
                      NAMES("left", "right", "key", "compare", "tolerance", "repeatedKeys", "rows",
                            "status", "statuses"),
                      err) ||
        !node_choice(node_get(node, "repeatedKeys"), NAMES("refuse", "sum"), &sums, err) ||
        !node_choice(node_get(node, "rows"), NAMES("mismatches", "all"), &lists_all, err))
        return false;
    rule->reconcile.sums_repeats = sums;
    rule->reconcile.lists_matches = lists_all;
    return parse_sides(&reading, policy, err) && parse_compare(&reading, err) &&
           parse_statuses(&reading, err);
}

static enum coverage covers(const struct rule *rule, size_t column)
{
    const struct reconcile_rule *reconcile = &rule->reconcile;
    bool covered = columns_have(reconcile->key, column) || column == reconcile->status;

    for (size_t i = 0; i < reconcile->compared_count; i++) {
        const struct compared *compared = &reconcile->compared[i];

        covered |= column == compared->shown[SIDE_LEFT] || column == compared->shown[SIDE_RIGHT] ||
                   column == compared->difference;
    }
    return covered ? COVERAGE_RECOMPUTED : COVERAGE_FREE;
}

const struct rule_syntax reconcile_syntax = {"reconcile", parse, covers};
