#include "flow/authoring/spell.h"

#include <stdlib.h>

#include "common/base/names.h"
#include "common/base/utf8.h"
#include "flow/authoring/yaml.h"

enum { LINE_COLUMNS = 72, STEP = 2 };
#define SPELLED_MAX_BYTES (32 * MIB)

/* Any other key follows these, in the order of its bytes. */
static const char *const first_keys[] = {
    "language",   "name",   "description", "classification", "title",  "type",       "plans",
    "parameters", "inputs", "tables",      "outputs",        "key",    "primaryKey", "from",
    "fields",     "rules",  "text",        "sensitiveData",  "report", "release",    "retention",
    NULL,
};

struct member {
    const char *key;
    json_t *value;
    int64_t rank;
};

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    return a->rank == b->rank ? strcmp(a->key, b->key) : a->rank < b->rank ? -1 : 1;
}

/* Computed tables come in the order of their `position`. NULL if memory is short. */
static struct member *sorted_members(json_t *object, struct buffer *out)
{
    struct member *members = calloc(json_object_size(object) + 1, sizeof *members), *next = members;
    const char *key;
    json_t *value;

    if (!members) {
        out->failed = true;
        return NULL;
    }
    json_object_foreach (object, key, value) {
        int64_t position = json_get_int(value, "position"), known = names_find(first_keys, key);

        *next++ = (struct member){key, value, position ? position : known < 0 ? INT64_MAX : known};
    }
    qsort(members, json_object_size(object), sizeof *members, compare_members);
    return members;
}

static void add_scalar(struct buffer *out, const json_t *value)
{
    enum { EXACT_DIGITS = 15 };

    if (json_is_string(value)) {
        yaml_add_text(out, json_string_value(value));
        return;
    }
    AUTO_FREE char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(EXACT_DIGITS));

    out->failed |= !text;
    buffer_add(out, slice_text(text));
}

static void add_inline(struct buffer *out, json_t *value)
{
    if (json_is_array(value)) {
        buffer_add_byte(out, '[');
        for (size_t i = 0; i < json_array_size(value) && !out->failed; i++) {
            buffer_add_text(out, i ? ", " : "");
            add_inline(out, json_array_get(value, i));
        }
        buffer_add_byte(out, ']');
    } else if (json_is_object(value)) {
        AUTO_FREE struct member *members = sorted_members(value, out);

        buffer_add_byte(out, '{');
        for (size_t i = 0; members && members[i].key && !out->failed; i++) {
            buffer_add_text(out, i ? ", " : "");
            yaml_add_text(out, members[i].key);
            buffer_add_text(out, ": ");
            add_inline(out, members[i].value);
        }
        buffer_add_byte(out, '}');
    } else {
        add_scalar(out, value);
    }
}

static bool fits_on_a_line(json_t *value)
{
    AUTO_BUFFER struct buffer line = buffer_new(LINE_COLUMNS);

    add_inline(&line, value);
    return !line.failed;
}

/* Whether a block under `|` gives exactly this text back. */
static bool suits_a_block(struct slice text)
{
    uint32_t code;

    if (slice_find(text, SLICE("\n")) == SLICE_NOWHERE || slice_starts_with(text, SLICE(" ")) ||
        slice_starts_with(text, SLICE("\n")) || slice_ends_with(text, SLICE("\n\n")))
        return false;
    while (utf8_take(&text, &code))
        if (code != '\n' && yaml_must_escape(code))
            return false;
    return true;
}

static void add_block_text(struct buffer *out, struct slice text, int indent)
{
    struct slice line;

    buffer_add_text(out, slice_strip_suffix(&text, SLICE("\n")) ? " |\n" : " |-\n");
    for (bool more = true; more;) {
        more = slice_split(&text, '\n', &line);
        buffer_printf(out, "%*s%.*s\n", line.len ? indent : 0, "", SLICE_ARGS(line));
    }
}

static void add_lines(struct buffer *out, json_t *container, int indent, bool is_line_begun);

/* What follows a key's colon, or an item's dash. */
static void add_after(struct buffer *out, json_t *value, int indent, bool is_item)
{
    struct slice text = slice_text(json_string_value(value));
    bool has_parts = json_object_size(value) || json_array_size(value);
    bool is_section = indent == STEP && json_object_size(value) && !is_item;

    if (suits_a_block(text)) {
        add_block_text(out, text, indent);
    } else if (has_parts && (is_section || !fits_on_a_line(value))) {
        buffer_add_byte(out, is_item ? ' ' : '\n');
        add_lines(out, value, indent, is_item);
    } else {
        buffer_add_byte(out, ' ');
        add_inline(out, value);
        buffer_add_byte(out, '\n');
    }
}

static void add_lines(struct buffer *out, json_t *container, int indent, bool is_line_begun)
{
    AUTO_FREE struct member *members = sorted_members(container, out);

    for (size_t i = 0; i < json_array_size(container); i++) {
        buffer_printf(out, "%*s-", i == 0 && is_line_begun ? 0 : indent, "");
        add_after(out, json_array_get(container, i), indent + STEP, true);
    }
    for (size_t i = 0; members && members[i].key; i++) {
        buffer_printf(out, "%*s", i == 0 && is_line_begun ? 0 : indent, "");
        yaml_add_text(out, members[i].key);
        buffer_add_byte(out, ':');
        add_after(out, members[i].value, indent + STEP, false);
    }
}

json_t *spell_value(json_t *value)
{
    AUTO_BUFFER struct buffer text = buffer_new(SPELLED_MAX_BYTES);

    if (json_object_size(value) || (json_array_size(value) && !fits_on_a_line(value)))
        add_lines(&text, value, 0, false);
    else if (suits_a_block(slice_text(json_string_value(value))))
        buffer_add_text(&text, json_string_value(value));
    else
        add_inline(&text, value);
    return text.failed ? NULL : json_string(buffer_text(&text));
}
