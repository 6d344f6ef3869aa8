/* The `inputs` section. */
#include "common/policy/parse.h"

struct node input_definition(struct node inputs, const char *name)
{
    struct node input = node_get(inputs, name);
    const char *model = json_get_text(input.value, "like");

    return model ? node_get(inputs, model) : input;
}

static bool check_like(struct node node, struct node inputs, const struct policy *policy,
                       struct error *err)
{
    struct node like = node_get(node, "like");
    const struct input *model;

    if (!like.value)
        return true;
    if (!input_name_parse(like, policy, &model, err))
        return false;
    if (node_get(node_get(inputs, model->name), "like").value)
        return node_fail(like, err, "like must name an input that has fields of its own");
    for (const char *const *key = NAMES(SCHEMA_KEYS, "schema"); *key; key++)
        if (node_get(node, *key).value)
            return node_fail(node_get(node, *key), err,
                             "%s cannot stand beside like, which takes all of that input's columns",
                             *key);
    return true;
}

/* An item is the text of a cell, or {line: N}. `keepRows: true` is the empty text, which every row
 * has. */
static bool parse_row_set(struct node node, struct arena *arena, struct row_set *out,
                          struct error *err)
{
    size_t count = json_is_array(node.value) ? json_array_size(node.value) : 1, text_count = 0;

    if (!node.value)
        return true;
    const char **texts = arena_alloc(arena, count + 1, sizeof *texts);
    uint64_t *lines = arena_alloc(arena, count, sizeof *lines);

    if (!texts || !lines)
        return fail_memory(err);
    *out = (struct row_set){.texts = texts, .lines = lines};
    for (size_t i = 0; i < count; i++) {
        struct node item = json_is_array(node.value) ? node_at(node, i) : node;
        struct node line = node_get(item, "line");

        if (line.value && json_object_size(item.value) == 1) {
            if (!node_quantity(line, UNIT_COUNT, 1, INT64_MAX, &lines[out->line_count++], err))
                return false;
        } else if (json_is_true(item.value) && strcmp(node.key, "keepRows") == 0) {
            texts[text_count++] = "";
        } else if (!node_text(item, &texts[text_count], err)) {
            return false;
        } else if (!slice_trim(slice_text(texts[text_count++])).len) {
            return node_fail(item, err, "an empty text in %s would match most rows", node.key);
        }
    }
    return true;
}

static bool parse_header(struct node node, struct input *input, struct error *err)
{
    input->no_header = json_is_false(node.value);
    if (!node.value || json_is_boolean(node.value))
        return true;
    if (json_integer_value(node.value) < 1)
        return node_fail(node, err, "header must be false, or the number of its line");
    input->header_line = (uint64_t)json_integer_value(node.value);
    return true;
}

static bool parse_reading(struct node node, struct arena *arena, struct input *input,
                          struct error *err)
{
    return node_text(node_get(node, "encoding"), &input->encoding, err) &&
           node_text(node_get(node, "delimiter"), &input->delimiter, err) &&
           node_texts(node_get(node, "sheet"), arena, &input->sheets, err) &&
           parse_header(node_get(node, "header"), input, err) &&
           parse_row_set(node_get(node, "skipRows"), arena, &input->skip_rows, err) &&
           parse_row_set(node_get(node, "keepRows"), arena, &input->keep_rows, err);
}

static bool parse_input(struct node inputs, struct policy *policy, struct input *input,
                        struct error *err)
{
    struct node node = node_get(inputs, input->name);
    struct node model = input_definition(inputs, input->name);
    struct arena *arena = &policy->arena;
    const char *description = NULL;

    if (!node_mapping(node,
                      NAMES(SCHEMA_KEYS, "schema", "like", "key", "allColumns", "encoding",
                            "delimiter", "sheet", "header", "skipRows", "keepRows", "table",
                            "description", "aggregateOnly"),
                      err) ||
        !check_like(node, inputs, policy, err) ||
        !schema_parse(model, TABLE_INPUT, arena, &input->schema, err))
        return false;
    input->key = input->schema.primary_key;
    return columns_parse(node_get(model, "key"), &input->schema, arena, &input->key, err) &&
           columns_parse(node_get(node, "key"), &input->schema, arena, &input->key, err) &&
           node_bool(node_get(node, "allColumns"), &input->all_columns, err) &&
           parse_reading(node, arena, input, err) &&
           node_text(node_get(node, "description"), &description, err) &&
           aggregate_only_parse(
               node_get(node_get(node, "aggregateOnly").value ? node : model, "aggregateOnly"),
               arena, input, err) &&
           pseudonyms_parse(node, policy, input, err) &&
           sql_name_parse(node, slice_text(input->name), arena, &input->table, err);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct input *)a)->name, ((const struct input *)b)->name);
}

bool inputs_parse(struct node node, struct policy *policy, struct error *err)
{
    struct input *inputs = arena_alloc(&policy->arena, POLICY_MAX_INPUTS, sizeof *inputs);
    const char *name;
    json_t *value;

    if (!inputs)
        return fail_memory(err);
    if (json_is_string(node.value))
        return (policy->takes_any_inputs = json_text_is(node.value, "any")) ||
               node_fail(node, err, "inputs must be `any`, or a mapping from names to inputs");
    if (!node_mapping(node, NULL, err))
        return false;
    if (json_object_size(node.value) > POLICY_MAX_INPUTS)
        return node_fail(node, err, "a policy has at most %d inputs", POLICY_MAX_INPUTS);
    json_object_foreach (node.value, name, value) {
        if (!name_is_valid(name))
            return node_fail(node_get(node, name), err, "an input's name must be " NAME_RULE);
        inputs[policy->input_count++].name = name;
    }
    qsort(inputs, policy->input_count, sizeof *inputs, by_name);
    policy->inputs = inputs;
    for (size_t i = 0; i < policy->input_count; i++)
        if (!parse_input(node, policy, &inputs[i], err))
            return false;
    return true;
}
