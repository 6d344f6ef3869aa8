/* What a plan sees of an input that has neverRelease columns. */
#include "common/policy/parse.h"

struct field field_as_seen(const struct field *field)
{
    if (!field->is_pseudonymous)
        return *field;
    return (struct field){
        .name = field->name,
        .description = field->description,
        .title = field->title,
        .type = FIELD_STRING,
        .missing_values = field->missing_values,
        .constraints = {.required = field->constraints.required,
                        .unique = field->constraints.unique,
                        .max_length = UINT64_MAX},
        .never_release = true,
        .is_pseudonymous = true,
    };
}

/* The casts are sound: the input is in the policy's own arena, and still being built. */
bool pseudonyms_parse(struct node node, struct policy *policy, struct input *input,
                      struct error *err)
{
    struct field *fields = (struct field *)input->schema.fields;
    size_t count = input->schema.field_count;
    bool has_any = false;

    if (!(policy->takes_plans || policy->plan_digest) || input->aggregate_only)
        return true;
    for (size_t i = 0; i < count; i++)
        has_any |= fields[i].is_pseudonymous = fields[i].never_release;
    if (!has_any)
        return true;
    if (input->all_columns)
        return node_fail(node_get(node, "allColumns"), err,
                         "a column that is not declared could repeat a neverRelease one, so plans "
                         "cannot have it. Declare the columns that they may see");
    struct schema *schema = arena_alloc(&policy->arena, 1, sizeof *schema);
    struct field *seen = arena_alloc(&policy->arena, count, sizeof *seen);
    uint8_t *kinds = arena_alloc(&policy->arena, count, 1);

    if (!schema || !seen || !kinds)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        seen[i] = field_as_seen(&fields[i]);
        kinds[i] = (uint8_t)field_cell_kind(&seen[i]);
    }
    *schema = input->schema;
    schema->fields = seen;
    schema->kinds = slice_of(kinds, count);
    input->disguised = schema;
    return true;
}
