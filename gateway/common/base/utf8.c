#include "common/base/utf8.h"

bool utf8_take(struct slice *s, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};

    if (s->len == 0)
        return false;
    uint8_t lead = s->ptr[0];
    size_t len = lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

    if (len == 0 || len > s->len || lead > 0xF4)
        return false;
    uint32_t value = len == 1 ? lead : lead & (0x7FU >> len);

    for (size_t i = 1; i < len; i++) {
        if ((s->ptr[i] & 0xC0) != 0x80)
            return false;
        value = value << 6 | (s->ptr[i] & 0x3FU);
    }
    if (value < smallest[len] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return false;
    *code = value;
    *s = slice_skip(*s, len);
    return true;
}

size_t utf8_valid_prefix(struct slice s)
{
    struct slice rest = s;
    uint64_t word;
    uint32_t code;

    do {
        while (rest.len >= sizeof word) {
            memcpy(&word, rest.ptr, sizeof word);
            if (word & 0x8080808080808080U)
                break;
            rest = slice_skip(rest, sizeof word);
        }
    } while (utf8_take(&rest, &code));
    return s.len - rest.len;
}

bool utf8_valid(struct slice s)
{
    return utf8_valid_prefix(s) == s.len;
}

struct slice utf8_head(struct slice s, size_t len)
{
    while (len > 0 && len < s.len && (s.ptr[len] & 0xC0) == 0x80)
        len--;
    return slice_head(s, len);
}

void utf8_add(struct buffer *out, uint32_t code)
{
    static const uint8_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;

    buffer_add_byte(out, (uint8_t)(lead[more] | code >> (6 * more)));
    while (more-- > 0)
        buffer_add_byte(out, (uint8_t)(0x80 | (code >> (6 * more) & 0x3F)));
}

bool unicode_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code <= 0x9F);
}

bool unicode_is_bidi_control(uint32_t code)
{
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

bool utf8_is_plain_line(struct slice s)
{
    for (uint32_t code; utf8_take(&s, &code);)
        if (unicode_is_control(code) || unicode_is_bidi_control(code))
            return false;
    return s.len == 0;
}

void utf8_add_visible(struct buffer *out, struct slice s)
{
    uint32_t code;

    while (s.len && !out->failed) {
        if (!utf8_take(&s, &code)) {
            buffer_printf(out, "\\x%02x", s.ptr[0]);
            s = slice_skip(s, 1);
        } else if (unicode_is_control(code) || unicode_is_bidi_control(code)) {
            buffer_printf(out, "\\u%04x", code);
        } else {
            utf8_add(out, code);
        }
    }
}
