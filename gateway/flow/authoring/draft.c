#include "flow/authoring/draft.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/embed.h"
#include "common/policy/policy.h"
#include "flow/authoring/paths.h"
#include "flow/authoring/yaml.h"

extern const struct embedded_file draft_parts[];

enum { SMALLEST_ROW_LIMIT = 1000 };

static void add_part(struct buffer *out, const char *name)
{
    buffer_add(out, embedded_find(draft_parts, name)->bytes);
}

/* An input's heading matches whatever its case and punctuation, so it gets a name fit for SQL. */
static void add_plain_name(struct buffer *out, const char *heading)
{
    bool after_gap = false;

    for (const uint8_t *at = (const uint8_t *)heading; *at; at++) {
        bool is_kept = isalnum(*at) || *at > INT8_MAX;

        if (is_kept && after_gap && out->len)
            buffer_add_byte(out, '_');
        if (is_kept)
            buffer_add_byte(out, (uint8_t)tolower(*at));
        after_gap = !is_kept;
    }
}

static void add_name(struct buffer *out, const json_t *column, bool is_input)
{
    AUTO_BUFFER struct buffer plain = buffer_new(MIB);
    const char *heading = json_get_text(column, "heading");

    if (is_input && heading)
        add_plain_name(&plain, heading);
    yaml_add_text(out, plain.len ? buffer_text(&plain) : heading);
}

static bool is_amount(const json_t *column)
{
    return json_is_integer(json_object_get(column, "scale")) &&
           json_text_is(json_object_get(column, "type"), "number");
}

static void add_field(struct buffer *out, const json_t *column, bool is_input)
{
    buffer_add_text(out, "      - {name: ");
    add_name(out, column, is_input);
    buffer_add_text(out, ", type: ");
    yaml_add_text(out, json_get_text(column, "type"));
    if (is_amount(column))
        buffer_printf(out, ", scale: %" PRId64, json_get_int(column, "scale"));
    if (json_get_bool(column, "required"))
        buffer_add_text(out, ", constraints: {required: true}");
    buffer_add_text(out, "}\n");
}

static void add_fields(struct buffer *out, const json_t *sample, bool is_input)
{
    const json_t *columns = json_object_get(sample, "columns");
    const json_t *first = json_array_get(columns, 0);

    if (json_get_bool(first, "unique") && json_get_bool(first, "required") && !is_amount(first)) {
        buffer_add_text(out, is_input ? "    # key: [" : "    primaryKey: [");
        add_name(out, first, is_input);
        buffer_add_text(out, "] # no value repeats in the sample\n");
    }
    buffer_add_text(out, "    fields:\n");
    for (size_t i = 0; i < json_array_size(columns); i++)
        add_field(out, json_array_get(columns, i), is_input);
}

static void add_heading(struct buffer *out, const char *name)
{
    buffer_add_text(out, "  ");
    yaml_add_text(out, name);
    buffer_add_text(out, ":\n");
}

static void add_table(struct buffer *out, const json_t *sample, bool has_inputs)
{
    int64_t limit = SMALLEST_ROW_LIMIT;

    while (limit / 10 < json_get_int(sample, "rows") && limit < INT32_MAX)
        limit *= 10;
    buffer_printf(out, "    maxRows: %" PRId64 "\n", limit);
    add_fields(out, sample, false);
    if (has_inputs)
        add_part(out, "table-rules.yaml");
}

static void add_plain_file(struct buffer *out, const char *name)
{
    const char *type = path_extension(name);

    type = strcmp(type, "txt") == 0   ? "text"
           : strcmp(type, "md") == 0  ? "markdown"
           : strcmp(type, "jpg") == 0 ? "jpeg"
                                      : type;
    add_part(out, "file.yaml");
    if (names_find(file_type_names, type) >= 0)
        buffer_printf(out, "    types: [%s]\n", type);
    if (strcmp(type, "xml") == 0)
        buffer_add_text(out, "    # xsd: schema.xsd # beside this file; SQL rules need one\n");
}

/* An output's name is a pattern, in which these three stand for themselves only in brackets. */
static void add_output_heading(struct buffer *out, const char *name)
{
    AUTO_BUFFER struct buffer pattern = buffer_new(MIB);

    for (; *name; name++)
        if (strchr("*?[", *name))
            buffer_printf(&pattern, "[%c]", *name);
        else
            buffer_add_byte(&pattern, (uint8_t)*name);
    add_heading(out, buffer_text(&pattern));
}

static void add_output(struct buffer *out, const json_t *sample, bool has_inputs)
{
    const char *name = json_get_text(sample, "name");

    add_output_heading(out, name);
    if (json_object_get(sample, "columns")) {
        add_table(out, sample, has_inputs);
    } else if (json_object_get(sample, "schema")) {
        add_part(out, "file.yaml");
        buffer_add_text(out, "    jsonSchema:\n");
        yaml_add_schema(out, json_object_get(sample, "schema"), 6);
    } else {
        add_plain_file(out, name);
    }
}

bool draft_policy(const char *name, const json_t *inputs, const json_t *outputs, struct buffer *out,
                  struct error *err)
{
    size_t input_count = json_array_size(inputs);

    add_part(out, "start.yaml");
    buffer_add_text(out, "name: ");
    yaml_add_text(out, name);
    buffer_add_text(out, "\nclassification: confidential # or public, internal, restricted\n");
    if (input_count)
        add_part(out, "inputs.yaml");
    for (size_t i = 0; i < input_count; i++) {
        add_heading(out, json_get_text(json_array_get(inputs, i), "name"));
        add_fields(out, json_array_get(inputs, i), true);
    }
    add_part(out, json_array_size(outputs) ? "outputs.yaml" : "plans.yaml");
    for (size_t i = 0; i < json_array_size(outputs); i++)
        add_output(out, json_array_get(outputs, i), input_count > 0);
    add_part(out, "end.yaml");
    return buffer_ok(out, err);
}
