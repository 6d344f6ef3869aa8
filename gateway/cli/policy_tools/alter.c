/* Changes to a value that keep it plausible, so that they test the rules and not the parser. */
#include <ctype.h>

#include "cli/policy_tools/bench.h"

bool looks_like_number(struct slice text)
{
    bool has_digit = false;

    for (size_t i = 0; i < text.len; i++) {
        has_digit |= isdigit(text.ptr[i]) != 0;
        if (slice_find(SLICE("0123456789+-.,eE"), slice_of(text.ptr + i, 1)) == SLICE_NOWHERE)
            return false;
    }
    return has_digit;
}

static void change_slightly(struct slice text, struct buffer *out)
{
    static const char *const opposites[][2] = {
        {"true", "false"}, {"True", "False"}, {"TRUE", "FALSE"}};
    size_t end = text.len;

    for (size_t i = 0; i < 2 * COUNT(opposites); i++)
        if (slice_is(text, opposites[i / 2][i % 2])) {
            buffer_add_text(out, opposites[i / 2][1 - i % 2]);
            return;
        }
    while (end && !isdigit(text.ptr[end - 1]))
        end--;
    if (!end) {
        buffer_printf(out, "%.*sx", SLICE_ARGS(text));
        return;
    }
    /* 0 and 1 trade places, and so do 2 and 3, up to 8 and 9. */
    buffer_add(out, slice_head(text, end - 1));
    buffer_add_byte(out, text.ptr[end - 1] ^ 1);
    buffer_add(out, slice_skip(text, end));
}

static void enlarge(struct slice text, struct buffer *out)
{
    if (!looks_like_number(text))
        return;
    bool is_negative = slice_strip_prefix(&text, SLICE("-"));

    buffer_printf(out, "%s9%.*s", is_negative ? "-" : "", SLICE_ARGS(text));
}

static void flip_sign(struct slice text, struct buffer *out)
{
    if (!looks_like_number(text))
        return;
    if (!slice_strip_prefix(&text, SLICE("-")))
        buffer_add_byte(out, '-');
    buffer_add(out, text);
}

const struct alteration alterations[] = {
    {"change a value slightly", change_slightly},
    {"make a number much larger", enlarge},
    {"flip a number's sign", flip_sign},
    {0},
};
