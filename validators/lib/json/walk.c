#include "validators/lib/json/walk.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"

enum { DEEPEST = 4096 }; /* what the stack can take, whatever the limit says */

static bool take(struct slice *text, const char *set)
{
    bool is_next = text->len && text->ptr[0] && strchr(set, text->ptr[0]);

    *text = slice_skip(*text, is_next);
    return is_next;
}

static bool take_digits(struct slice *text)
{
    return scan_while(text, is_digit).len;
}

static bool take_unit(struct slice *text, uint32_t *unit)
{
    char digits[5];

    if (!slice_strip_prefix(text, SLICE("\\u")) ||
        !slice_to_text(slice_head(*text, 4), digits, sizeof digits) ||
        strspn(digits, "0123456789abcdefABCDEF") != 4)
        return false;
    *text = slice_skip(*text, 4);
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

/* `text` starts at the backslash. The code is a surrogate only if it has no partner. */
static bool take_escape(struct slice *text, uint32_t *code)
{
    struct slice letter = slice_head(slice_skip(*text, 1), 1);
    size_t simple = letter.len ? slice_find(SLICE("\"\\/bfnrt"), letter) : SLICE_NOWHERE;
    uint32_t low;

    if (simple != SLICE_NOWHERE) {
        *code = (uint8_t) "\"\\/\b\f\n\r\t"[simple];
        *text = slice_skip(*text, 2);
        return true;
    }
    if (!take_unit(text, code))
        return false;
    struct slice ahead = *text;

    if ((*code & 0xFC00) == 0xD800 && take_unit(&ahead, &low) && (low & 0xFC00) == 0xDC00) {
        *code = 0x10000 + ((*code & 0x3FF) << 10) + (low & 0x3FF);
        *text = ahead;
    }
    return true;
}

bool json_take_characters(struct slice *string, struct buffer *room, struct slice *out)
{
    uint32_t code = 0;

    *out = slice_head(*string, slice_find(*string, SLICE("\\")));
    *string = slice_skip(*string, out->len);
    if (out->len || !take_escape(string, &code))
        return true;
    bool is_whole = code < 0xD800 || code > 0xDFFF;

    buffer_clear(room);
    utf8_add(room, is_whole ? code : 0xFFFD);
    *out = buffer_slice(room);
    return is_whole;
}

bool json_walk_needs(const struct json_walk *walk, const char *what, struct error *err)
{
    return fail_as(err, ERROR_BAD_INPUT, "it is not valid JSON: line %" PRIu64 " needs %s",
                   walk->line, what);
}

bool json_walk_has_more(struct json_walk *walk)
{
    for (; walk->rest.len; walk->rest = slice_skip(walk->rest, 1)) {
        uint8_t byte = walk->rest.ptr[0];

        if (byte == '\n')
            walk->line++;
        else if (byte != ' ' && byte != '\t' && byte != '\r')
            return true;
    }
    return false;
}

static bool accept(struct json_walk *walk, char mark)
{
    bool is_next = json_walk_has_more(walk) && walk->rest.ptr[0] == (uint8_t)mark;

    walk->rest = slice_skip(walk->rest, is_next);
    return is_next;
}

/* After the opening quote. */
static bool read_string(struct json_walk *walk, struct slice *out, struct error *err)
{
    struct slice rest = walk->rest;
    uint32_t code;

    while (rest.len && rest.ptr[0] >= ' ' && rest.ptr[0] != '"') {
        if (rest.ptr[0] != '\\' || rest.len == 1)
            rest = slice_skip(rest, 1);
        else if (!take_escape(&rest, &code))
            return json_walk_needs(walk, "a known escape after the backslash", err);
    }
    *out = slice_head(walk->rest, walk->rest.len - rest.len);
    walk->rest = rest;
    return take(&walk->rest, "\"") ||
           json_walk_needs(walk,
                           rest.len ? "a closing quote before the line break or control character"
                                    : "a closing quote: the string is never closed",
                           err);
}

/* Takes a number, or says what is missing from it. */
static const char *take_number(struct slice *text)
{
    take(text, "-");
    if (slice_starts_with(*text, SLICE("NaN")) || slice_starts_with(*text, SLICE("Infinity")))
        return "null in place of NaN or Infinity, which JSON does not have";
    if (!take(text, "0") && !take_digits(text))
        return "a value. JSON has no single quotes, comments or trailing commas";
    if (take(text, ".") && !take_digits(text))
        return "a digit after the point";
    if (!take(text, "eE"))
        return NULL;
    take(text, "+-");
    return take_digits(text) ? NULL : "a digit in the exponent";
}

/* A whole scalar, or an opening bracket. */
static bool read_token(struct json_walk *walk, struct json_token *token, struct error *err)
{
    static const struct {
        const char *start;
        enum value_type type;
    } starts[] = {{"\"", VALUE_STRING},    {"{", VALUE_OBJECT},      {"[", VALUE_ARRAY},
                  {"true", VALUE_BOOLEAN}, {"false", VALUE_BOOLEAN}, {"null", VALUE_NULL}};

    json_walk_has_more(walk);
    struct slice before = walk->rest;

    token->type = VALUE_NUMBER;
    for (size_t i = 0; token->type == VALUE_NUMBER && i < COUNT(starts); i++)
        if (slice_strip_prefix(&walk->rest, slice_text(starts[i].start)))
            token->type = starts[i].type;
    if (token->type == VALUE_STRING)
        return read_string(walk, &token->text, err);
    const char *missing = token->type == VALUE_NUMBER ? take_number(&walk->rest) : NULL;

    token->text = slice_head(before, token->type < VALUE_ARRAY ? before.len - walk->rest.len : 0);
    return !missing || json_walk_needs(walk, missing, err);
}

static bool read_key(struct json_walk *walk, struct slice *key, struct error *err)
{
    if (!accept(walk, '"'))
        return json_walk_needs(walk, "a key in double quotes", err);
    return read_string(walk, key, err) &&
           (accept(walk, ':') || json_walk_needs(walk, "a colon after the key", err));
}

static bool read_value(struct json_walk *walk, bool has_key, uint64_t depth, struct error *err);

static bool read_items(struct json_walk *walk, bool is_object, uint64_t depth, struct error *err)
{
    char closer = is_object ? '}' : ']';

    if (depth >= walk->max_depth || depth >= DEEPEST)
        return fail_as(err, ERROR_TOO_LARGE,
                       "it nests more than %" PRIu64 " deep (the limit nesting)", depth);
    if (accept(walk, closer))
        return true;
    do {
        if (!read_value(walk, is_object, depth + 1, err))
            return false;
    } while (accept(walk, ','));
    return accept(walk, closer) || json_walk_needs(walk, "a comma or a closing bracket", err);
}

static bool read_value(struct json_walk *walk, bool has_key, uint64_t depth, struct error *err)
{
    struct json_token token = {.has_key = has_key, .key = SLICE("")};

    return (!has_key || read_key(walk, &token.key, err)) && read_token(walk, &token, err) &&
           walk->open(walk->context, &token, err) &&
           (token.type < VALUE_ARRAY || read_items(walk, token.type == VALUE_OBJECT, depth, err)) &&
           walk->close(walk->context, err);
}

bool json_walk_value(struct json_walk *walk, struct error *err)
{
    return read_value(walk, false, 0, err);
}
