#include "common/policy/parse.h"

static bool parse_fields(struct node node, enum table_role role, bool is_open, struct arena *arena,
                         struct schema *out, struct error *err)
{
    struct node list = node_get(node, "fields");
    const char *const *missing_values = NULL;
    size_t count;

    if (!node_require(list, err) || !node_list(list, &count, err) ||
        !missing_values_parse(node_get(node, "missingValues"), arena, &missing_values, err))
        return false;
    if (count == 0 || count > SCHEMA_MAX_FIELDS)
        return node_fail(list, err, "a table has 1 to %d fields", SCHEMA_MAX_FIELDS);
    struct field *fields = arena_alloc(arena, count, sizeof *fields);
    const char **names = arena_alloc(arena, count + 1, sizeof *names);
    uint8_t *kinds = arena_alloc(arena, count, 1);

    if (!fields || !names || !kinds)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        fields[i].missing_values = missing_values;
        if (!field_parse(node_at(list, i), role, is_open, arena, &fields[i], err))
            return false;
        if (names_find(names, fields[i].name) >= 0)
            return node_fail(node_at(list, i), err, "two fields are named \"%s\"", fields[i].name);
        names[i] = fields[i].name;
        kinds[i] = (uint8_t)field_cell_kind(&fields[i]);
    }
    *out = (struct schema){
        .fields = fields, .field_count = count, .names = names, .kinds = slice_of(kinds, count)};
    return computes_parse(list, role, arena, fields, count, err);
}

static bool parse_unique_keys(struct node list, struct arena *arena, struct schema *out,
                              struct error *err)
{
    if (!node_list(list, &out->unique_key_count, err))
        return false;
    struct columns *keys = arena_alloc(arena, out->unique_key_count, sizeof *keys);

    if (!keys)
        return fail_memory(err);
    for (size_t i = 0; i < out->unique_key_count; i++)
        if (!columns_parse(node_at(list, i), out, arena, &keys[i], err))
            return false;
    out->unique_keys = keys;
    return true;
}

static bool parse_keys(struct node node, struct arena *arena, struct schema *out, struct error *err)
{
    return columns_parse(node_get(node, "primaryKey"), out, arena, &out->primary_key, err) &&
           parse_unique_keys(node_get(node, "uniqueKeys"), arena, out, err);
}

bool schema_parse_standalone(struct node node, enum table_role role, struct arena *arena,
                             struct schema *out, struct error *err)
{
    unsigned match = 0;

    return schema_mapping(
               node, NAMES(SCHEMA_KEYS, "fieldsMatch", "$schema", "name", "title", "description"),
               true, err) &&
           node_choice(node_get(node, "fieldsMatch"), NAMES("exact", "equal"), &match, err) &&
           parse_fields(node, role, true, arena, out, err) && parse_keys(node, arena, out, err);
}

struct node schema_node(struct node table)
{
    struct node schema = node_get(table, "schema");

    return schema.value ? schema : table;
}

bool schema_parse(struct node table, enum table_role role, struct arena *arena, struct schema *out,
                  struct error *err)
{
    struct node schema = node_get(table, "schema");

    if (!schema.value)
        return parse_fields(table, role, false, arena, out, err) &&
               parse_keys(table, arena, out, err);
    for (const char *const *key = NAMES(SCHEMA_KEYS); *key; key++)
        if (node_get(table, *key).value)
            return node_fail(node_get(table, *key), err,
                             "%s cannot stand beside schema. Move it into the schema", *key);
    return schema_parse_standalone(schema, role, arena, out, err);
}
