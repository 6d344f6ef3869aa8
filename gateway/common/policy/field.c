/* One column of a schema. */
#include <float.h>
#include <stdio.h>

#include "common/base/decimal.h"
#include "common/policy/parse.h"

const char *const field_type_names[] = {
    "string",    "number",   "integer",  "boolean", "date",   "time",  "datetime", "year",
    "yearmonth", "duration", "geopoint", "geojson", "object", "array", "any",      NULL};

static const char *const only_the_empty_text[] = {"", NULL};

bool schema_mapping(struct node node, const char *const *keys, bool is_open, struct error *err)
{
    const char *const *misplaced =
        NAMES("neverRelease", "aggregateOnly", "allColumns", "key", "rules", "required", "unique",
              "minimum", "maximum", "pattern", "enum", "maxRows", "encoding", "skipRows");
    const char *key;
    json_t *value;

    if (!node_mapping(node, is_open ? NULL : keys, err))
        return false;
    json_object_foreach (node.value, key, value)
        if (names_find(keys, key) < 0 &&
            (names_nearest(keys, key) || names_find(misplaced, key) >= 0))
            return node_fail_unknown(node_get(node, key), "key", key, keys, err);
    return true;
}

/* The shortest plain decimal that reads back as `value`. */
static void format_real(double value, char *out, size_t size)
{
    for (int places = 0; places <= 2 * DBL_DIG; places++) {
        snprintf(out, size, "%.*f", places, value);
        if (strtod(out, NULL) == value)
            return;
    }
    snprintf(out, size, "%.*g", DBL_DIG, value);
}

bool scalar_parse(struct node node, struct arena *arena, const char **out, struct error *err)
{
    char text[64];

    if (!node.value || json_is_string(node.value))
        return node_text(node, out, err);
    if (json_is_integer(node.value))
        snprintf(text, sizeof text, "%" JSON_INTEGER_FORMAT, json_integer_value(node.value));
    else if (json_is_real(node.value))
        format_real(json_real_value(node.value), text, sizeof text);
    else if (json_is_boolean(node.value))
        snprintf(text, sizeof text, "%s", json_is_true(node.value) ? "true" : "false");
    else
        return node_fail(node, err, "%s must be text or a number", node.key);
    *out = arena_copy(arena, slice_text(text));
    return *out || fail_memory(err);
}

static bool parse_value(struct node node, const struct field *field, struct arena *arena,
                        const char **out, struct error *err)
{
    int64_t minor;

    if (!scalar_parse(node, arena, out, err))
        return false;
    return !node.value || !field_is_amount(field) ||
           decimal_parse(slice_text(*out), field->scale, &minor) ||
           node_fail(node, err, "%s must be a plain number with at most %u decimals", node.key,
                     field->scale);
}

/* An item is a value, or as `categories` allows, a mapping of a value and its label. */
static bool parse_choices(struct node node, struct arena *arena, struct field *field,
                          struct error *err)
{
    size_t count;

    if (!node_list(node, &count, err))
        return false;
    if (!node.value)
        return true;
    if (count == 0)
        return node_fail(node, err, "%s needs at least one value", node.key);
    const char **choices = arena_alloc(arena, count + 1, sizeof *choices);

    if (!choices)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct node item = node_at(node, i);

        if (json_object_get(item.value, "value"))
            item = node_get(item, "value");
        if (!parse_value(item, field, arena, &choices[i], err))
            return false;
    }
    field->constraints.choices = choices;
    return true;
}

static bool parse_constraints(struct node node, struct arena *arena, struct field *field,
                              struct error *err)
{
    struct constraints *out = &field->constraints;

    out->max_length = UINT64_MAX;
    return node_mapping(node,
                        NAMES("required", "unique", "minLength", "maxLength", "minimum", "maximum",
                              "exclusiveMinimum", "exclusiveMaximum", "pattern", "enum"),
                        err) &&
           node_bool(node_get(node, "required"), &out->required, err) &&
           node_bool(node_get(node, "unique"), &out->unique, err) &&
           node_quantity(node_get(node, "minLength"), UNIT_COUNT, 0, INT64_MAX, &out->min_length,
                         err) &&
           node_quantity(node_get(node, "maxLength"), UNIT_COUNT, out->min_length, INT64_MAX,
                         &out->max_length, err) &&
           parse_value(node_get(node, "minimum"), field, arena, &out->minimum, err) &&
           parse_value(node_get(node, "maximum"), field, arena, &out->maximum, err) &&
           parse_value(node_get(node, "exclusiveMinimum"), field, arena, &out->exclusive_minimum,
                       err) &&
           parse_value(node_get(node, "exclusiveMaximum"), field, arena, &out->exclusive_maximum,
                       err) &&
           node_text(node_get(node, "pattern"), &out->pattern, err) &&
           parse_choices(node_get(node, "enum"), arena, field, err);
}

static bool parse_type(struct node node, struct field *field, struct error *err)
{
    struct node scale_node = node_get(node, "scale");
    unsigned type = FIELD_STRING;
    uint64_t scale = 0;

    if (!node_choice(node_get(node, "type"), field_type_names, &type, err) ||
        !node_quantity(scale_node, UNIT_COUNT, 0, DECIMAL_MAX_SCALE, &scale, err) ||
        !node_text(node_get(node, "format"), &field->format, err))
        return false;
    if (scale_node.value && type != FIELD_NUMBER)
        return node_fail(scale_node, err, "only a number has a scale. Add type: number");
    field->type = type;
    field->has_scale = scale_node.value != NULL;
    field->scale = (unsigned)scale;
    if (field->format && strcmp(field->format, "default") == 0)
        field->format = NULL;
    if (slice_starts_with(slice_text(field->format), SLICE("fmt:"))) /* early Table Schema */
        field->format += strlen("fmt:");
    return true;
}

bool missing_values_parse(struct node node, struct arena *arena, const char *const **out,
                          struct error *err)
{
    size_t count = json_array_size(node.value);

    if (!count)
        return node_texts(node, arena, out, err);
    const char **texts = arena_alloc(arena, count + 1, sizeof *texts);

    if (!texts)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct node item = node_at(node, i), value = node_get(item, "value");

        if (!node_text(value.value ? value : item, &texts[i], err))
            return false;
    }
    *out = texts;
    return true;
}

static bool parse_spellings(struct node node, struct arena *arena, struct field *field,
                            struct error *err)
{
    if (!field->missing_values)
        field->missing_values = only_the_empty_text;
    if (!node_text(node_get(node, "decimalChar"), &field->decimal_char, err) ||
        !node_text(node_get(node, "groupChar"), &field->group_char, err))
        return false;
    if (field->decimal_char && !field->decimal_char[0])
        return node_fail(node_get(node, "decimalChar"), err, "decimalChar cannot be empty");
    if (field->decimal_char && field->group_char &&
        strcmp(field->decimal_char, field->group_char) == 0)
        return node_fail(node_get(node, "groupChar"), err, "groupChar and decimalChar must differ");
    return node_texts(node_get(node, "aliases"), arena, &field->aliases, err) &&
           node_texts(node_get(node, "trueValues"), arena, &field->true_values, err) &&
           node_texts(node_get(node, "falseValues"), arena, &field->false_values, err) &&
           missing_values_parse(node_get(node, "missingValues"), arena, &field->missing_values,
                                err);
}

static bool parse_input_words(struct node node, enum table_role role, struct field *field,
                              struct error *err)
{
    bool is_bare = true;

    if (!node_bool(node_get(node, "neverRelease"), &field->never_release, err) ||
        !node_bool(node_get(node, "bareNumber"), &is_bare, err) ||
        !node_quantity(node_get(node, "column"), UNIT_COUNT, 1, UINT32_MAX, &field->column, err))
        return false;
    if (field->column && role != TABLE_INPUT)
        return node_fail(node_get(node, "column"), err,
                         "column places a field in an export. An output goes by its header");
    if (field->never_release && role != TABLE_INPUT)
        return node_fail(node_get(node, "neverRelease"), err,
                         "neverRelease marks a column of an input. Leave this one out of the "
                         "output");
    return is_bare ||
           node_fail(node_get(node, "bareNumber"), err, "%s",
                     role == TABLE_INPUT
                         ? "bareNumber: false would drop any text around a number, and read 5k as "
                           "5. Remove it: currency signs and codes are understood without it"
                         : "an output's numbers are always bare: no currency sign or unit");
}

/* The caller has put the table's missing values in `field`. */
bool field_parse(struct node node, enum table_role role, bool is_open, struct arena *arena,
                 struct field *field, struct error *err)
{
    struct node name = node_get(node, "name");

    if (!schema_mapping(node,
                        NAMES("name", "compute", "title", "description", "type", "scale", "format",
                              "aliases", "column", "constraints", "neverRelease", "decimalChar",
                              "groupChar", "bareNumber", "trueValues", "falseValues",
                              "missingValues", "categories", "categoriesOrdered", "example",
                              "rdfType"),
                        is_open, err) ||
        !node_require(name, err) || !node_text(name, &field->name, err))
        return false;
    if (!field->name[0])
        return node_fail(name, err, "a field's name cannot be empty");
    field->title = field->name;
    return node_text(node_get(node, "title"), &field->title, err) &&
           node_text(node_get(node, "description"), &field->description, err) &&
           parse_type(node, field, err) && parse_spellings(node, arena, field, err) &&
           parse_input_words(node, role, field, err) &&
           parse_choices(node_get(node, "categories"), arena, field, err) &&
           parse_constraints(node_get(node, "constraints"), arena, field, err);
}
