/* The reader behind tree_read: RFC 8259, with no repeated key and no lone surrogate. */
#include <inttypes.h>

#include "base/utf8.h"
#include "validators/schema/number.h"
#include "validators/schema/value.h"

struct reader {
    struct slice rest;
    struct tree *tree;
    struct buffer unescaped;
    uint64_t max_depth;
    struct error *err;
};

#define refuse(reader, ...) fail_as((reader)->err, ERROR_BAD_INPUT, __VA_ARGS__)

static bool read_value(struct reader *reader, struct slice key, uint64_t depth);

static int peek(struct reader *reader)
{
    for (; reader->rest.len; reader->rest = slice_skip(reader->rest, 1)) {
        uint8_t byte = reader->rest.ptr[0];

        if (byte == '\n')
            reader->tree->line++;
        else if (byte != ' ' && byte != '\t' && byte != '\r')
            return byte;
    }
    return -1;
}

static bool accept(struct reader *reader, int byte)
{
    if (peek(reader) != byte)
        return false;
    reader->rest = slice_skip(reader->rest, 1);
    return true;
}

static bool take_hex(struct slice *text, uint32_t *code)
{
    struct slice digits;
    char copy[5];

    if (!slice_take(text, 4, &digits) || !slice_to_text(digits, copy, sizeof copy) ||
        strspn(copy, "0123456789abcdefABCDEF") != 4)
        return false;
    *code = (uint32_t)strtoul(copy, NULL, 16);
    return true;
}

/* `text` starts after the backslash. */
static bool take_escape(struct slice *text, struct buffer *out)
{
    static const char meant[] = "\"\\/\b\f\n\r\t";
    struct slice letter;
    uint32_t code, low;

    if (!slice_take(text, 1, &letter))
        return false;
    size_t simple = slice_find(SLICE("\"\\/bfnrt"), letter);

    if (simple != SLICE_NOWHERE) {
        buffer_add_byte(out, (uint8_t)meant[simple]);
        return true;
    }
    if (!slice_is(letter, "u") || !take_hex(text, &code) || (code & 0xFC00) == 0xDC00)
        return false;
    if ((code & 0xFC00) == 0xD800) {
        if (!slice_strip_prefix(text, SLICE("\\u")) || !take_hex(text, &low) ||
            (low & 0xFC00) != 0xDC00)
            return false;
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    utf8_add(out, code);
    return true;
}

static bool unescape(struct reader *reader, struct slice *text)
{
    struct buffer *out = &reader->unescaped;
    struct slice plain;

    buffer_clear(out);
    while (slice_split(text, '\\', &plain)) {
        buffer_add(out, plain);
        if (!take_escape(text, out))
            return refuse(reader, "a string has a bad escape, or half of a surrogate pair");
    }
    buffer_add(out, plain);
    if (!buffer_ok(out, reader->err))
        return false;
    *text = slice_of(arena_copy(&reader->tree->arena, buffer_slice(out)), out->len);
    return text->ptr || fail_memory(reader->err);
}

/* After the opening quote. */
static bool read_string(struct reader *reader, struct slice *out)
{
    struct slice rest = reader->rest;
    bool has_escape = false;
    size_t len = 0;

    for (; len < rest.len && rest.ptr[len] != '"'; len++) {
        if (rest.ptr[len] < ' ')
            return refuse(reader, "a string holds a raw line break or control character");
        has_escape |= rest.ptr[len] == '\\';
        len += rest.ptr[len] == '\\';
    }
    if (len >= rest.len)
        return refuse(reader, "a string is never closed");
    *out = slice_head(rest, len);
    reader->rest = slice_skip(rest, len + 1);
    if (!utf8_valid(*out))
        return refuse(reader, "a string is not UTF-8");
    return !has_escape || unescape(reader, out);
}

static bool read_scalar(struct reader *reader, struct value *value)
{
    static const struct {
        const char *text;
        enum value_type type;
    } words[] = {{"true", VALUE_BOOLEAN}, {"false", VALUE_BOOLEAN}, {"null", VALUE_NULL}};

    if (accept(reader, '"')) {
        value->type = VALUE_STRING;
        return read_string(reader, &value->text);
    }
    value->type = VALUE_NUMBER;
    value->text = slice_head(reader->rest, number_length(reader->rest));
    if (value->text.len > NUMBER_MAX_BYTES)
        return refuse(reader, "a number is longer than %d characters", NUMBER_MAX_BYTES);
    for (size_t i = 0; !value->text.len && i < COUNT(words); i++)
        if (slice_starts_with(reader->rest, slice_text(words[i].text))) {
            value->type = words[i].type;
            value->text = slice_text(words[i].text);
        }
    reader->rest = slice_skip(reader->rest, value->text.len);
    return value->text.len ||
           refuse(reader, "a value is missing or malformed. JSON has no NaN, Infinity, single "
                          "quotes, comments or trailing commas");
}

static bool read_children(struct reader *reader, struct value *parent, uint64_t depth)
{
    int close = parent->type == VALUE_OBJECT ? '}' : ']';

    if (depth >= reader->max_depth)
        return refuse(reader, "it is nested deeper than the limit nesting, %" PRIu64, depth);
    if (accept(reader, close))
        return true;
    do {
        struct slice key = SLICE("");

        if (parent->type == VALUE_OBJECT) {
            if (!accept(reader, '"'))
                return refuse(reader, "expected a key in double quotes");
            if (!read_string(reader, &key))
                return false;
            if (!accept(reader, ':'))
                return refuse(reader, "expected a colon after the key");
        }
        if (!read_value(reader, key, depth + 1))
            return false;
        parent->children++;
    } while (accept(reader, ','));
    return accept(reader, close) || refuse(reader, "expected a comma or %c", close);
}

static bool has_unique_keys(struct reader *reader, const struct value *object)
{
    AUTO_FREE const struct value **members = value_sorted_members(object);

    if (!members)
        return fail_memory(reader->err);
    for (size_t i = 1; i < object->children; i++)
        if (slice_equal(members[i - 1]->key, members[i]->key)) {
            reader->tree->line = members[i]->line;
            return refuse(reader, "an object repeats a key, so readers would disagree on it");
        }
    return true;
}

static bool read_value(struct reader *reader, struct slice key, uint64_t depth)
{
    struct buffer *values = &reader->tree->values;
    size_t index = values->len / sizeof(struct value);
    int first = peek(reader);
    struct value value = {.key = key, .line = (uint32_t)reader->tree->line};

    if (!buffer_extend(values, sizeof value))
        return fail(reader->err, "a JSON file has more values than fit in the limit workerMemory");
    if (first == '{' || first == '[') {
        value.type = first == '{' ? VALUE_OBJECT : VALUE_ARRAY;
        reader->rest = slice_skip(reader->rest, 1);
        if (!read_children(reader, &value, depth))
            return false;
    } else if (!read_scalar(reader, &value)) {
        return false;
    }
    struct value *stored = (struct value *)values->ptr + index;

    value.descendants = (uint32_t)(values->len / sizeof value - index - 1);
    *stored = value;
    return value.type != VALUE_OBJECT || has_unique_keys(reader, stored);
}

bool tree_read(struct slice bytes, uint64_t max_depth, struct tree *out, struct error *err)
{
    struct reader reader = {bytes, out, buffer_new(bytes.len + 1), max_depth, err};

    out->values = buffer_new(UINT32_MAX * sizeof(struct value));
    out->line = 1;
    slice_strip_prefix(&reader.rest, SLICE("\xEF\xBB\xBF"));
    bool is_read = read_value(&reader, SLICE(""), 0);

    buffer_free(&reader.unescaped);
    return is_read && (peek(&reader) < 0 || refuse(&reader, "there is more after the first value"));
}
