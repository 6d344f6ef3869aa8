/* `copy`: some of a row's values are those of one row of an input. */
#include "common/policy/parse.h"

static bool parse(struct node node, struct policy *policy, struct rule *rule, struct error *err)
{
    const struct schema *output = &rule->output->schema;
    struct node fields = node_get(node, "fields"), if_absent = node_get(node, "ifAbsent");
    struct copy_rule *copy = &rule->copy;
    unsigned is_empty = 0;

    if (!node_mapping(node, NAMES("from", "key", "fields", "ifAbsent"), err) ||
        !input_reference_parse(node_get(node, "from"), policy, &copy->from, err) ||
        !column_pairs_parse(node_get(node, "key"), output, &copy->from->schema, &policy->arena,
                            &copy->key, err) ||
        !node_require(fields, err) ||
        !column_pairs_parse(fields, output, &copy->from->schema, &policy->arena, &copy->fields,
                            err) ||
        !node_choice(if_absent, NAMES("refuse", "empty"), &is_empty, err))
        return false;
    copy->empty_if_absent = is_empty;
    return !if_absent.value || copy->key.output.count ||
           node_fail(if_absent, err, "ifAbsent needs a key to look for");
}

static enum coverage covers(const struct rule *rule, size_t column)
{
    const struct copy_rule *copy = &rule->copy;

    if (columns_have(copy->key.output, column))
        return copy->empty_if_absent ? COVERAGE_FREE : COVERAGE_CONSTRAINED;
    if (columns_have(copy->fields.output, column))
        return copy->key.output.count ? COVERAGE_RECOMPUTED : COVERAGE_CONSTRAINED;
    return COVERAGE_FREE;
}

const struct rule_syntax copy_syntax = {"copy", parse, covers};
