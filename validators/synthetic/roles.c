#include "validators/synthetic/roles.h"

#include <sys/param.h>

void roles_free(struct roles *roles)
{
    json_release(&roles->by_name);
    json_release(&roles->tolerances);
}

static void raise_to(json_t **table, const char *name, int64_t value)
{
    if (json_get_int(*table, name) < value &&
        json_object_set_new(*table, name, json_integer(value)) != 0)
        json_release(table);
}

static void mark(struct roles *roles, const struct input *input, struct columns columns,
                 enum column_role role)
{
    for (size_t i = 0; i < columns.count; i++)
        raise_to(&roles->by_name, input->schema.names[columns.at[i]], role);
}

/* In a key of several columns the first one repeats, so that it alone is no key. */
static void mark_key(struct roles *roles, const struct input *input, struct columns key)
{
    mark(roles, input, key, COLUMN_KEY_PART);
    if (key.count > 1)
        key = (struct columns){key.at + 1, key.count - 1};
    mark(roles, input, key, COLUMN_KEY);
}

static void mark_input(struct roles *roles, const struct input *input)
{
    const struct schema *schema = &input->schema;

    mark_key(roles, input, input->key);
    mark_key(roles, input, schema->primary_key);
    for (size_t i = 0; i < schema->unique_key_count; i++)
        mark_key(roles, input, schema->unique_keys[i]);
    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].constraints.unique)
            mark_key(roles, input, (struct columns){&i, 1});
}

static void mark_reconcile(struct roles *roles, const struct reconcile_rule *rule)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const struct input *input = rule->inputs[side];

        mark_key(roles, input, rule->input_keys[side]);
        for (size_t i = 0; i < rule->compared_count; i++)
            raise_to(&roles->tolerances, input->schema.names[rule->compared[i].source[side]],
                     rule->compared[i].tolerance);
    }
}

static void mark_rule(struct roles *roles, const struct rule *rule)
{
    const struct totals_rule *totals = &rule->totals;

    if (rule->kind == RULE_RECONCILE)
        mark_reconcile(roles, &rule->reconcile);
    if (rule->kind == RULE_COPY)
        mark_key(roles, rule->copy.from, rule->copy.key.input);
    if (rule->kind != RULE_TOTALS)
        return;
    mark(roles, totals->from, totals->group.input, COLUMN_GROUP);
    mark(roles, totals->from,
         (struct columns){&totals->contributor, totals->contributor != NO_COLUMN},
         COLUMN_CONTRIBUTOR);
    roles->group_size = MAX(roles->group_size, totals->minimum_size);
}

/* What a key or a group is computed from must vary as it would. Later fields come first, since they
 * may be computed from earlier ones. */
static void mark_operands(struct roles *roles, const struct input *input)
{
    for (size_t i = input->schema.field_count; i--;) {
        const struct field *field = &input->schema.fields[i];

        mark(roles, input, field->operands,
             (enum column_role)json_get_int(roles->by_name, field->name));
    }
}

bool roles_find(const struct policy *policy, struct roles *out, struct error *err)
{
    *out = (struct roles){json_object(), json_object(), 0};
    for (size_t i = 0; i < policy->input_count; i++)
        mark_input(out, &policy->inputs[i]);
    for (size_t i = 0; i < policy->output_count; i++)
        for (size_t j = 0; j < policy->outputs[i].rule_count; j++)
            mark_rule(out, &policy->outputs[i].rules[j]);
    for (size_t i = 0; i < policy->input_count; i++)
        mark_operands(out, &policy->inputs[i]);
    return (out->by_name && out->tolerances) || fail_memory(err);
}

bool key_may_repeat(const struct policy *policy, const struct input *input)
{
    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];

        for (const struct rule *rule = output->rules;
             rule && rule < output->rules + output->rule_count; rule++)
            if (rule->kind == RULE_RECONCILE && !rule->reconcile.sums_repeats &&
                (rule->reconcile.inputs[SIDE_LEFT] == input ||
                 rule->reconcile.inputs[SIDE_RIGHT] == input))
                return false;
    }
    return true;
}
