#include "common/policy/parse.h"

/* A resource is an input's name or an output's file name. An empty one is the table itself. */
static bool parse_resource(struct node node, const struct policy *policy, struct foreign_key *key,
                           struct error *err)
{
    const char *known[POLICY_MAX_INPUTS + POLICY_MAX_OUTPUTS + 1] = {0};
    const char *name = "";
    size_t count = 0;

    if (!node_text(node, &name, err))
        return false;
    if (!name[0])
        return true;
    *key = (struct foreign_key){.input = policy_input(policy, name)};
    for (size_t i = 0; i < policy->input_count; i++)
        known[count++] = policy->inputs[i].name;
    for (size_t i = 0; i < policy->output_count && !key->input; i++) {
        const struct output *output = &policy->outputs[i];

        if (output->kind != OUTPUT_TABLE)
            continue;
        known[count++] = output->pattern;
        if (strcmp(output->pattern, name) == 0 || strcmp(output->table, name) == 0)
            key->output = output;
    }
    if (key->input)
        return input_require_rows(node, key->input, err);
    return key->output || node_fail_unknown(node, "table", name, known, err);
}

static bool parse_key(struct node node, struct policy *policy, const struct schema *schema,
                      struct foreign_key *key, struct error *err)
{
    struct node fields = node_get(node, "fields"), reference = node_get(node, "reference");
    struct node referred = node_get(reference, "fields");

    if (!node_mapping(node, NAMES("fields", "reference"), err) || !node_require(fields, err) ||
        !node_require(reference, err) ||
        !node_mapping(reference, NAMES("resource", "fields"), err) ||
        !parse_resource(node_get(reference, "resource"), policy, key, err))
        return false;
    const struct schema *other = key->input ? &key->input->schema : &key->output->schema;

    if (key->output && output_awaits_fields(key->output))
        return node_fail(reference, err, "a foreign key needs the fields of %s. Declare them",
                         key->output->name);
    return columns_parse(fields, schema, &policy->arena, &key->columns, err) &&
           columns_parse(referred.value ? referred : fields, other, &policy->arena, &key->referred,
                         err) &&
           columns_require_alike(node, schema, key->columns, other, key->referred, err);
}

bool foreign_keys_parse(struct node table, struct policy *policy, struct foreign_key self,
                        struct schema *schema, struct error *err)
{
    struct node list = node_get(schema_node(table), "foreignKeys");

    if (schema->field_count == 0)
        return true;
    if (!node_list(list, &schema->foreign_key_count, err) ||
        (list.value && self.input && !input_require_rows(list, self.input, err)))
        return false;
    struct foreign_key *keys = arena_alloc(&policy->arena, schema->foreign_key_count, sizeof *keys);

    if (!keys)
        return fail_memory(err);
    for (size_t i = 0; i < schema->foreign_key_count; i++) {
        keys[i] = self;
        if (!parse_key(node_at(list, i), policy, schema, &keys[i], err))
            return false;
    }
    schema->foreign_keys = keys;
    return true;
}
