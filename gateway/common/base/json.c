#include "common/base/json.h"

#include "common/base/utf8.h"

static bool is_shallow(json_t *value, unsigned levels)
{
    const char *key;
    json_t *child;
    size_t i;

    if (!json_is_array(value) && !json_is_object(value))
        return true;
    if (levels == 0)
        return false;
    json_array_foreach (value, i, child)
        if (!is_shallow(child, levels - 1))
            return false;
    json_object_foreach (value, key, child)
        if (!is_shallow(child, levels - 1))
            return false;
    return true;
}

bool json_parse_within(struct slice text, unsigned depth, json_t **out, struct error *err)
{
    json_error_t problem;
    AUTO_JSON json_t *value = json_loadb(text.len ? (const char *)text.ptr : "", text.len,
                                         JSON_REJECT_DUPLICATES, &problem);

    if (!value) {
        bool repeated = json_error_code(&problem) == json_error_duplicate_key;

        return fail_as(err, ERROR_INVALID, "%s at line %d, column %d",
                       repeated ? "a JSON key is repeated" : "not valid JSON", problem.line,
                       problem.column);
    }
    if (!is_shallow(value, depth))
        return fail_as(err, ERROR_INVALID, "JSON is nested more than %u deep", depth);
    *out = TAKE(value);
    return true;
}

bool json_parse(struct slice text, json_t **out, struct error *err)
{
    return json_parse_within(text, JSON_MAX_DEPTH, out, err);
}

static int append(const char *bytes, size_t len, void *context)
{
    struct buffer *out = context;

    buffer_add(out, slice_of(bytes, len));
    return out->failed ? -1 : 0;
}

bool json_write(const json_t *value, struct buffer *out, struct error *err)
{
    size_t flags = JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);

    if (value && json_dump_callback(value, append, out, flags) == 0)
        return true;
    return buffer_ok(out, err) && fail(err, "a JSON value could not be built");
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_get_int(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_true(value);
}

bool json_text_is(const json_t *value, const char *text)
{
    return text && json_is_string(value) &&
           slice_is(slice_of(json_string_value(value), json_string_length(value)), text);
}

bool json_array_has_text(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_text_is(json_array_get(array, i), text))
            return true;
    return false;
}

bool json_put(json_t *object, const char *key, json_t *value, struct error *err)
{
    return json_object_set_new(object, key, value) == 0 || fail_memory(err);
}

bool json_push(json_t *array, json_t *value, struct error *err)
{
    return json_array_append_new(array, value) == 0 || fail_memory(err);
}

json_t *json_visible(struct slice bytes, size_t max)
{
    enum { LONGEST_ESCAPE = 6 };
    AUTO_BUFFER struct buffer text = buffer_new((max + 1) * LONGEST_ESCAPE);

    utf8_add_visible(&text, utf8_head(bytes, max));
    if (bytes.len > max)
        buffer_add_text(&text, "…");
    return text.failed ? NULL : json_string(buffer_text(&text));
}

json_t *json_array_of_texts(const char *const *texts)
{
    json_t *array = json_array();

    for (; *texts; texts++)
        if (json_array_append_new(array, json_string(*texts)) != 0)
            json_release(&array);
    return array;
}
