#include "common/policy/node.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/utf8.h"

struct node node_root(const struct document *document)
{
    return (struct node){document, document->root, "the file",
                         document_place(document, NULL, NULL, 0)};
}

static struct node child(struct node parent, json_t *value, const char *key, size_t index)
{
    struct place place = document_place(parent.document, parent.value, key, index);

    return (struct node){parent.document, value, key ? key : parent.key,
                         value && (place.line || place.path) ? place : parent.place};
}

struct node node_get(struct node mapping, const char *key)
{
    return child(mapping, json_object_get(mapping.value, key), key, 0);
}

struct node node_at(struct node list, size_t index)
{
    return child(list, json_array_get(list.value, index), NULL, index);
}

void node_error(struct node node, struct error *err, const char *format, ...)
{
    AUTO_BUFFER struct buffer line = buffer_new(sizeof err->text);
    char problem[sizeof err->text];
    va_list args;

    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);
    buffer_add_text(&line, node.document->file);
    if (node.place.line)
        buffer_printf(&line, ":%u:%u", node.place.line, node.place.column);
    buffer_add_text(&line, ": ");
    if (node.place.path) {
        utf8_add_visible(&line, slice_text(node.place.path));
        buffer_add_text(&line, ": ");
    }
    utf8_add_visible(&line, slice_text(problem));
    error_set(err, ERROR_INVALID, "%s", buffer_text(&line));
}

bool node_fail_unknown(struct node node, const char *what, const char *typed,
                       const char *const *known, struct error *err)
{
    const char *nearest = names_nearest(known, typed);

    if (nearest)
        return node_fail(node, err, "unknown %s \"%.100s\". Did you mean \"%s\"?", what, typed,
                         nearest);
    return node_fail(node, err, "unknown %s \"%.100s\". The choices are: %s", what, typed,
                     known[0] ? names_join(known).text : "none");
}

bool node_require(struct node node, struct error *err)
{
    return node.value || node_fail(node, err, "\"%s\" is missing", node.key);
}

bool node_mapping(struct node node, const char *const *keys, struct error *err)
{
    const char *key;
    json_t *value;

    if (node.value && !json_is_object(node.value))
        return node_fail(node, err, "%s must be a mapping of keys to values", node.key);
    json_object_foreach (node.value, key, value)
        if (keys && names_find(keys, key) < 0)
            return node_fail_unknown(node_get(node, key), "key", key, keys, err);
    return true;
}

bool node_list(struct node node, size_t *count, struct error *err)
{
    *count = json_array_size(node.value);
    return !node.value || json_is_array(node.value) ||
           node_fail(node, err, "%s must be a list, such as [a, b]", node.key);
}

bool node_text(struct node node, const char **out, struct error *err)
{
    if (!node.value)
        return true;
    if (!json_is_string(node.value))
        return node_fail(node, err, "%s must be text. Put a number or true in quotes", node.key);
    *out = json_string_value(node.value);
    return true;
}

bool node_name(struct node node, const char **out, struct error *err)
{
    if (!node_text(node, out, err))
        return false;
    return !node.value || name_is_valid(*out) ||
           node_fail(node, err, "%s must be " NAME_RULE, node.key);
}

bool node_bool(struct node node, bool *out, struct error *err)
{
    if (!node.value)
        return true;
    if (!json_is_boolean(node.value))
        return node_fail(node, err, "%s must be true or false", node.key);
    *out = json_is_true(node.value);
    return true;
}

bool node_quantity(struct node node, enum unit unit, uint64_t min, uint64_t max, uint64_t *out,
                   struct error *err)
{
    uint64_t value = (uint64_t)json_integer_value(node.value);
    bool is_plain = json_is_integer(node.value) && json_integer_value(node.value) >= 0 &&
                    unit != UNIT_MILLISECONDS;

    if (!node.value)
        return true;
    if (!is_plain && !units_parse(unit, slice_text(json_string_value(node.value)), &value))
        return node_fail(node, err, "%s must be %s", node.key, units_example(unit));
    if (value < min || value > max)
        return node_fail(node, err, "%s must be at %s %s", node.key, value < min ? "least" : "most",
                         units_format(unit, value < min ? min : max).text);
    *out = value;
    return true;
}

bool node_choice(struct node node, const char *const *choices, unsigned *out, struct error *err)
{
    const char *text = NULL;

    if (!node_text(node, &text, err))
        return false;
    if (!text)
        return true;
    int position = names_find(choices, text);

    if (position < 0)
        return node_fail_unknown(node, node.key, text, choices, err);
    *out = (unsigned)position;
    return true;
}

bool node_texts(struct node node, struct arena *arena, const char *const **out, struct error *err)
{
    bool is_list = json_is_array(node.value);
    size_t count = is_list ? json_array_size(node.value) : 1;

    if (!node.value)
        return true;
    const char **texts = arena_alloc(arena, count + 1, sizeof *texts);

    if (!texts)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (!node_text(is_list ? node_at(node, i) : node, &texts[i], err))
            return false;
    *out = texts;
    return true;
}
