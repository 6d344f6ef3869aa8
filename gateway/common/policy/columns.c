/* References to columns, from keys and rules. */
#include <stdio.h>

#include "common/policy/parse.h"

bool columns_have(struct columns columns, size_t column)
{
    for (size_t i = 0; i < columns.count; i++)
        if (columns.at[i] == column)
            return true;
    return false;
}

static bool find_column(struct node node, const struct schema *schema, const char *name,
                        size_t *out, struct error *err)
{
    *out = schema_find(schema, name);
    return *out != NO_COLUMN || node_fail_unknown(node, "column", name, schema->names, err);
}

bool column_parse(struct node node, const struct schema *schema, size_t *out, struct error *err)
{
    const char *name = NULL;

    return node_text(node, &name, err) && (!name || find_column(node, schema, name, out, err));
}

bool columns_parse(struct node node, const struct schema *schema, struct arena *arena,
                   struct columns *out, struct error *err)
{
    bool is_list = json_is_array(node.value);
    size_t count = is_list ? json_array_size(node.value) : 1;

    if (!node.value)
        return true;
    if (count == 0)
        return node_fail(node, err, "%s needs at least one column", node.key);
    size_t *at = arena_alloc(arena, count, sizeof *at);

    if (!at)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct node item = is_list ? node_at(node, i) : node;

        if (!column_parse(item, schema, &at[i], err))
            return false;
        if (columns_have((struct columns){at, i}, at[i]))
            return node_fail(item, err, "%s names \"%s\" twice", node.key, schema->names[at[i]]);
    }
    *out = (struct columns){at, count};
    return true;
}

struct type_text {
    char text[48];
};

static struct type_text describe_type(const struct field *field)
{
    struct type_text out;

    if (field->has_scale)
        snprintf(out.text, sizeof out.text, "number with scale %u", field->scale);
    else
        snprintf(out.text, sizeof out.text, "%s", field_type_names[field->type]);
    return out;
}

bool fields_require_alike(struct node node, const struct field *one, const struct field *other,
                          struct error *err)
{
    const struct field seen[] = {field_as_seen(one), field_as_seen(other)}, *a = &seen[0],
                       *b = &seen[1];

    return (a->type == b->type && a->has_scale == b->has_scale && a->scale == b->scale) ||
           node_fail(node, err,
                     "\"%s\" (%s) cannot be compared with \"%s\" (%s). Give both one type", a->name,
                     describe_type(a).text, b->name, describe_type(b).text);
}

bool columns_require_alike(struct node node, const struct schema *a, struct columns in_a,
                           const struct schema *b, struct columns in_b, struct error *err)
{
    if (in_a.count != in_b.count)
        return node_fail(node, err, "%zu columns cannot be compared with %zu", in_a.count,
                         in_b.count);
    for (size_t i = 0; i < in_a.count; i++)
        if (!fields_require_alike(node, &a->fields[in_a.at[i]], &b->fields[in_b.at[i]], err))
            return false;
    return true;
}

bool field_require_amount(struct node node, const struct field *field, struct error *err)
{
    if (field->is_pseudonymous)
        return node_fail(node, err, "\"%s\" holds pseudonyms, which are no amounts", field->name);
    return field_is_amount(field) ||
           node_fail(node, err,
                     "exact arithmetic on \"%s\" needs type integer, or number with a scale",
                     field->name);
}

static bool parse_renamed(struct node node, const struct schema *output, const struct schema *input,
                          struct arena *arena, struct column_pairs *out, struct error *err)
{
    size_t count = json_object_size(node.value), done = 0;
    size_t *in_output = arena_alloc(arena, count, sizeof *in_output);
    size_t *in_input = arena_alloc(arena, count, sizeof *in_input);
    const char *name;
    json_t *value;

    if (!in_output || !in_input)
        return fail_memory(err);
    if (count == 0)
        return node_fail(node, err, "%s needs at least one column", node.key);
    json_object_foreach (node.value, name, value) {
        struct node pair = node_get(node, name);

        if (!find_column(pair, output, name, &in_output[done], err) ||
            !column_parse(pair, input, &in_input[done], err))
            return false;
        done++;
    }
    *out = (struct column_pairs){{in_output, count}, {in_input, count}};
    return true;
}

bool column_pairs_parse(struct node node, const struct schema *output, const struct schema *input,
                        struct arena *arena, struct column_pairs *out, struct error *err)
{
    bool parsed = json_is_object(node.value)
                      ? parse_renamed(node, output, input, arena, out, err)
                      : columns_parse(node, output, arena, &out->output, err) &&
                            columns_parse(node, input, arena, &out->input, err);

    return parsed && columns_require_alike(node, output, out->output, input, out->input, err);
}
