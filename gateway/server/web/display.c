#include "server/web/display.h"

#include <time.h>

#include "common/base/clock.h"
#include "common/base/decimal.h"
#include "common/base/units.h"
#include "common/base/utf8.h"

#define TEXT_MAX_BYTES (32 * MIB)

json_t *display_text(struct slice bytes)
{
    AUTO_BUFFER struct buffer text = buffer_new(TEXT_MAX_BYTES);
    struct slice line, part;

    for (bool more_lines = true; more_lines;) {
        if ((more_lines = slice_split(&bytes, '\n', &line)))
            slice_strip_suffix(&line, SLICE("\r"));
        while (slice_split(&line, '\t', &part)) {
            utf8_add_visible(&text, part);
            buffer_add_byte(&text, '\t');
        }
        utf8_add_visible(&text, part);
        buffer_add_text(&text, more_lines ? "\n" : "");
    }
    return text.failed ? NULL : json_string(buffer_text(&text));
}

json_t *display_count(int64_t count)
{
    struct decimal_text digits = decimal_format(count, 0);
    char grouped[2 * sizeof digits.text] = {0};
    size_t len = strlen(digits.text), end = 0;

    for (size_t i = 0; i < len; i++) {
        if (i > 0 && digits.text[i - 1] != '-' && (len - i) % 3 == 0)
            grouped[end++] = ',';
        grouped[end++] = digits.text[i];
    }
    return json_string(grouped);
}

/* In UTC, which the page's script turns into the reader's own zone. */
static json_t *display_time(int64_t when)
{
    time_t seconds = when / SECOND_MS;
    struct tm parts;
    char text[64];

    if (!gmtime_r(&seconds, &parts) || !strftime(text, sizeof text, "%d %b %Y, %H:%M UTC", &parts))
        return NULL;
    return json_pack("{ss ss}", "iso", clock_format(when).text, "text", text);
}

static json_t *display_value(const char *key, json_t *value);

static json_t *display_array(const json_t *array)
{
    AUTO_JSON json_t *copy = json_array();
    json_t *item;
    size_t i;

    json_array_foreach (array, i, item)
        if (json_array_append_new(copy, display_value("", item)) < 0)
            return NULL;
    return TAKE(copy);
}

static bool mark_list(json_t *object, const char *key, const json_t *list)
{
    AUTO_JSON json_t *name = json_sprintf("has_%s", key);

    return json_object_set_new(object, json_string_value(name),
                               json_boolean(json_array_size(list))) == 0;
}

static json_t *display_object(json_t *object)
{
    AUTO_JSON json_t *copy = json_object();
    const char *key;
    json_t *member;

    json_object_foreach (object, key, member)
        if (json_object_set_new(copy, key, display_value(key, member)) < 0 ||
            (json_is_array(member) && !mark_list(copy, key, member)))
            return NULL;
    return TAKE(copy);
}

static json_t *display_value(const char *key, json_t *value)
{
    bool is_time = strcmp(key, "at") == 0 || slice_ends_with(slice_text(key), SLICE("_at"));

    if (json_is_array(value))
        return display_array(value);
    if (json_is_object(value))
        return display_object(value);
    if (json_is_string(value))
        return display_text(slice_of(json_string_value(value), json_string_length(value)));
    if (json_is_integer(value) && is_time)
        return display_time(json_integer_value(value));
    if (json_is_integer(value) && strcmp(key, "size") == 0)
        return json_string(units_round_bytes((uint64_t)json_integer_value(value)).text);
    return json_incref(value);
}

bool display_values(json_t *values, json_t **out, struct error *err)
{
    return (*out = display_value("", values)) || fail_memory(err);
}
