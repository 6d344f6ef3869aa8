#include "flow/authoring/yaml.h"

#include <ctype.h>
#include <strings.h>

#include "common/base/names.h"
#include "common/base/utf8.h"

static bool is_plain(const char *text)
{
    size_t len = strlen(text);

    for (const char *const *word = NAMES("true", "false", "null", "yes", "no", "on", "off"); *word;
         word++)
        if (strcasecmp(text, *word) == 0)
            return false;
    for (size_t i = 0; i < len; i++)
        if (!isalnum((unsigned char)text[i]) && !strchr(" _./-", text[i]))
            return false;
    return isalpha((unsigned char)text[0]) && text[len - 1] != ' ';
}

bool yaml_must_escape(uint32_t code)
{
    enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR, BYTE_ORDER_MARK = 0xFEFF };

    return unicode_is_control(code) || unicode_is_bidi_control(code) || code == LINE_SEPARATOR ||
           code == PARAGRAPH_SEPARATOR || code == BYTE_ORDER_MARK || code == 0xFFFE ||
           code == 0xFFFF;
}

void yaml_add_text(struct buffer *out, const char *text)
{
    struct slice rest = slice_text(text);
    uint32_t code;

    if (text && is_plain(text)) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_byte(out, '"');
    while (utf8_take(&rest, &code)) {
        if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (int)code);
        else if (yaml_must_escape(code))
            buffer_printf(out, "\\u%04x", code);
        else
            utf8_add(out, code);
    }
    buffer_add_byte(out, '"');
}

static void add_list(struct buffer *out, const json_t *list, bool single_is_bare)
{
    bool is_bare = single_is_bare && json_array_size(list) == 1;

    buffer_add_text(out, is_bare ? "" : "[");
    for (size_t i = 0; i < json_array_size(list); i++) {
        buffer_add_text(out, i ? ", " : "");
        yaml_add_text(out, json_string_value(json_array_get(list, i)));
    }
    buffer_add_text(out, is_bare ? "" : "]");
}

static void add_key(struct buffer *out, const char *key, int indent)
{
    buffer_printf(out, "%*s", indent, "");
    yaml_add_text(out, key);
    buffer_add_byte(out, ':');
}

static void add_nested(struct buffer *out, const char *key, const json_t *schema, int indent)
{
    add_key(out, key, indent);
    if (json_object_size(schema) > 1) {
        buffer_add_byte(out, '\n');
        yaml_add_schema(out, schema, indent + 2);
        return;
    }
    buffer_add_text(out, " {type: ");
    add_list(out, json_object_get(schema, "type"), true);
    buffer_add_text(out, "}\n");
}

void yaml_add_schema(struct buffer *out, const json_t *schema, int indent)
{
    json_t *properties = json_object_get(schema, "properties"), *value;
    const char *key;

    buffer_printf(out, "%*stype: ", indent, "");
    add_list(out, json_object_get(schema, "type"), true);
    if (properties) {
        buffer_printf(out, "\n%*sadditionalProperties: false\n%*srequired: ", indent, "", indent,
                      "");
        add_list(out, json_object_get(schema, "required"), false);
    }
    buffer_add_byte(out, '\n');
    if (json_object_size(properties))
        buffer_printf(out, "%*sproperties:\n", indent, "");
    json_object_foreach (properties, key, value)
        add_nested(out, key, value, indent + 2);
    if (json_object_get(schema, "items"))
        add_nested(out, "items", json_object_get(schema, "items"), indent);
}
