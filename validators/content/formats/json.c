/* JSON (RFC 8259), and JSON Lines.
 *
 * jansson would hold the whole tree in memory, round long numbers, and refuse valid ones. Nothing
 * is built here: each key and value goes to the text as it is met. */
#include <inttypes.h>

#include "base/utf8.h"
#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/words.h"

enum { DEEPEST = 4096 }; /* what the stack can take, whatever the limit says */

struct scanner {
    const struct subject *subject;
    struct slice whole, rest;
    struct buffer character;
    struct error *err;
};

static bool expected(const struct scanner *s, const char *what)
{
    return refuse(s->err, "it is not valid JSON: line %zu needs %s",
                  line_at(s->whole, s->whole.len - s->rest.len), what);
}

static size_t skip(struct scanner *s, const char *set)
{
    size_t len = leading(s->rest, set).len;

    s->rest = slice_skip(s->rest, len);
    return len;
}

static bool take(struct scanner *s, const char *set)
{
    bool is_next = s->rest.len && is_one_of(s->rest.ptr[0], set);

    s->rest = slice_skip(s->rest, is_next);
    return is_next;
}

static bool take_token(struct scanner *s, const char *set)
{
    skip(s, " \t\r\n");
    return take(s, set);
}

static bool take_unit(struct slice *rest, uint32_t *unit)
{
    char digits[5];

    if (!slice_strip_prefix(rest, SLICE("\\u")) ||
        leading(slice_head(*rest, 4), DIGITS "abcdefABCDEF").len != 4 ||
        !slice_to_text(slice_head(*rest, 4), digits, sizeof digits))
        return false;
    *rest = slice_skip(*rest, 4);
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

static bool read_escape(struct scanner *s)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t code, low;

    if (s->rest.len > 1 && is_one_of(s->rest.ptr[1], letters)) {
        code = (uint8_t)meanings[strchr(letters, s->rest.ptr[1]) - letters];
        s->rest = slice_skip(s->rest, 2);
    } else if (!take_unit(&s->rest, &code)) {
        return expected(s, "a known escape after the backslash");
    }
    struct slice ahead = s->rest;

    if (is_surrogate(code) && take_unit(&ahead, &low) && join_surrogates(code, low, &code))
        s->rest = ahead;
    buffer_clear(&s->character);
    utf8_add(&s->character, is_surrogate(code) ? 0xfffd : code);
    subject_text(s->subject, buffer_slice(&s->character));
    return buffer_ok(&s->character, s->err);
}

/* After the opening quote. */
static bool read_string(struct scanner *s)
{
    for (;;) {
        size_t len = 0;

        while (len < s->rest.len && s->rest.ptr[len] >= ' ' && s->rest.ptr[len] != '"' &&
               s->rest.ptr[len] != '\\')
            len++;
        subject_text(s->subject, slice_head(s->rest, len));
        s->rest = slice_skip(s->rest, len);
        if (take(s, "\""))
            return true;
        if (!slice_starts_with(s->rest, SLICE("\\")))
            return expected(s, "a closing quote");
        if (!read_escape(s))
            return false;
    }
}

static bool read_scalar(struct scanner *s)
{
    struct slice start = s->rest;

    if (slice_strip_prefix(&s->rest, SLICE("true")) ||
        slice_strip_prefix(&s->rest, SLICE("false")) || slice_strip_prefix(&s->rest, SLICE("null")))
        return true;
    take(s, "-");
    if (starts_with_any(s->rest, NAMES("NaN", "Infinity")))
        return expected(s, "null in place of NaN or Infinity, which JSON does not have");
    if (!take(s, "0") && !skip(s, DIGITS))
        return expected(s, "a value");
    if (take(s, ".") && !skip(s, DIGITS))
        return expected(s, "a digit after the point");
    if (take(s, "eE") && (take(s, "+-"), !skip(s, DIGITS)))
        return expected(s, "a digit in the exponent");
    subject_text(s->subject, slice_head(start, start.len - s->rest.len));
    return true;
}

static bool read_key(struct scanner *s)
{
    if (!take_token(s, "\""))
        return expected(s, "a key in double quotes");
    if (!read_string(s))
        return false;
    subject_text(s->subject, SLICE(": "));
    return take_token(s, ":") || expected(s, "a colon");
}

static bool read_value(struct scanner *s, uint64_t depth);

/* After the opening bracket. */
static bool read_items(struct scanner *s, bool is_object, uint64_t depth)
{
    uint64_t limit = s->subject->survey->limits->nesting;
    const char *closer = is_object ? "}" : "]";

    if (depth > limit || depth > DEEPEST)
        return fail_as(s->err, ERROR_TOO_LARGE,
                       "it nests more than %" PRIu64 " deep (the limit nesting)", depth - 1);
    if (take_token(s, closer))
        return true;
    do {
        if ((is_object && !read_key(s)) || !read_value(s, depth))
            return false;
        subject_text(s->subject, SLICE("\n"));
    } while (take_token(s, ","));
    return take_token(s, closer) || expected(s, "a comma or a closing bracket");
}

static bool read_value(struct scanner *s, uint64_t depth)
{
    if (take_token(s, "{"))
        return read_items(s, true, depth + 1);
    if (take(s, "["))
        return read_items(s, false, depth + 1);
    return take(s, "\"") ? read_string(s) : read_scalar(s);
}

static bool read_one(struct scanner *s)
{
    if (!read_value(s, 0))
        return false;
    skip(s, " \t\r\n");
    return s->rest.len == 0 || expected(s, "to end here. Name a file of many values .jsonl");
}

static bool read_many(struct scanner *s)
{
    for (skip(s, " \t\r\n"); s->rest.len; skip(s, " \t\r\n")) {
        if (!read_value(s, 0))
            return false;
        subject_text(s->subject, SLICE("\n"));
        skip(s, " \t\r");
        if (s->rest.len && !take(s, "\n"))
            return expected(s, "to end after its value");
    }
    return true;
}

static bool scan(const struct subject *subject, bool (*read)(struct scanner *), struct error *err)
{
    struct scanner s = {.subject = subject, .character = buffer_new(16), .err = err};

    if (!decode_utf8(subject->bytes, &s.whole, err))
        return false;
    s.rest = s.whole;
    bool ok = read(&s);

    buffer_free(&s.character);
    return ok;
}

bool read_json(const struct subject *subject, struct error *err)
{
    return scan(subject, read_one, err);
}

bool read_json_lines(const struct subject *subject, struct error *err)
{
    return scan(subject, read_many, err);
}
