/* Finding the parts of a policy that have been read so far, for the parsers of its later parts. */
#include "common/policy/parse.h"
#include "common/policy/plan.h"

size_t schema_find(const struct schema *schema, const char *name)
{
    int position = schema->names ? names_find(schema->names, name) : -1;

    return position < 0 ? NO_COLUMN : (size_t)position;
}

const struct input *policy_input(const struct policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->input_count; i++)
        if (strcmp(policy->inputs[i].name, name) == 0)
            return &policy->inputs[i];
    return NULL;
}

bool input_name_parse(struct node node, const struct policy *policy, const struct input **out,
                      struct error *err)
{
    const char *known[POLICY_MAX_INPUTS + 1] = {0};
    const char *name = "";

    if (!node_require(node, err) || !node_text(node, &name, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        known[i] = policy->inputs[i].name;
    *out = policy_input(policy, name);
    if (!*out)
        node_fail_unknown(node, "input", name, known, err);
    return *out != NULL;
}

bool input_require_rows(struct node node, const struct input *input, struct error *err)
{
    return !input->aggregate_only ||
           node_fail(node, err, "%s is aggregateOnly, so only a table made by totals can read it",
                     input->name);
}

bool input_reference_parse(struct node node, const struct policy *policy, const struct input **out,
                           struct error *err)
{
    return input_name_parse(node, policy, out, err) && input_require_rows(node, *out, err);
}

bool policy_shows_rows(const struct policy *policy)
{
    for (size_t i = 0; i < policy->input_count; i++)
        if (!policy->inputs[i].aggregate_only)
            return true;
    return false;
}

const struct schema *output_columns(const struct output *output)
{
    static const uint8_t kinds[] = {CELL_TEXT, CELL_TEXT};
    static const char *const names[] = {"path", "value", NULL};
    static const struct field fields[] = {{.name = "path"}, {.name = "value"}};
    static const struct schema document = {.fields = fields,
                                           .field_count = COUNT(fields),
                                           .kinds = {kinds, COUNT(kinds)},
                                           .names = names};

    return output->kind == OUTPUT_TABLE ? &output->schema : &document;
}

struct node output_definition(struct node root, const struct output *output)
{
    return output->name ? node_get(node_get(root, "tables"), output->name)
                        : node_get(node_get(root, "outputs"), output->pattern);
}
