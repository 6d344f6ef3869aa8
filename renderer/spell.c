#include "renderer/spell.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <wctype.h>

#include "common/base/utf8.h"

static void rewind_scratch(struct buffer *scratch)
{
    scratch->len = 0; /* unlike buffer_clear, this remembers a refusal */
}

static bool is_plain(struct slice bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        if (bytes.ptr[i] < ' ' || bytes.ptr[i] > '~')
            return false;
    return true;
}

bool spell_shows_as_itself(uint32_t code)
{
    bool breaks_xml = code == 0xFFFE || code == 0xFFFF;

    return code == '\t' || code == '\n' ||
           !(unicode_is_control(code) || unicode_is_bidi_control(code) || breaks_xml);
}

struct slice spell_text(struct slice bytes, enum line_ends ends, struct buffer *scratch)
{
    uint32_t code;

    if (is_plain(bytes))
        return bytes.len ? bytes : SLICE("");
    rewind_scratch(scratch);
    while (bytes.len) {
        if (ends == LINE_ENDS_LF && slice_starts_with(bytes, SLICE("\r\n")))
            bytes = slice_skip(bytes, 1);
        if (!utf8_take(&bytes, &code)) {
            utf8_add_visible(scratch, slice_head(bytes, 1));
            bytes = slice_skip(bytes, 1);
        } else if (spell_shows_as_itself(code) || (code == '\r' && ends == LINE_ENDS_KEPT)) {
            utf8_add(scratch, code);
        } else {
            buffer_printf(scratch, "\\u%04x", code);
        }
    }
    return buffer_slice(scratch);
}

struct slice spell_cell(const struct field *field, const struct cell *cell, enum line_ends ends,
                        struct buffer *scratch)
{
    if (cell->kind != CELL_INTEGER)
        return spell_text(cell->text, ends, scratch);
    if (field->type == FIELD_BOOLEAN)
        return cell->integer ? SLICE("true") : SLICE("false");
    rewind_scratch(scratch);
    buffer_add_text(scratch, decimal_format(cell->integer, field_scale(field)).text);
    return buffer_slice(scratch);
}

struct slice spell_name(struct slice name, struct buffer *scratch)
{
    rewind_scratch(scratch);
    for (size_t i = 0; i < name.len; i++) {
        uint8_t byte = name.ptr[i];

        if (!(byte >= 'a' && byte <= 'z') && !(i && (isdigit(byte) || byte == '_')))
            return spell_text(name, LINE_ENDS_LF, scratch);
        buffer_add_byte(scratch, byte == '_' ? ' ' : i ? byte : (uint8_t)toupper(byte));
    }
    return buffer_slice(scratch);
}

struct slice spell_folded(struct slice text, struct buffer *scratch)
{
    rewind_scratch(scratch);
    if (is_plain(text)) {
        uint8_t *folded = buffer_extend(scratch, text.len);

        for (size_t i = 0; folded && i < text.len; i++)
            folded[i] = (uint8_t)tolower(text.ptr[i]);
    } else {
        for (uint32_t code; utf8_take(&text, &code);)
            utf8_add(scratch, code == 0xA0 ? ' ' : towlower(code));
    }
    return buffer_slice(scratch);
}

json_t *spell_label(struct slice bytes)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct slice text = spell_text(bytes, LINE_ENDS_LF, &scratch);

    return scratch.failed ? NULL : json_stringn_nocheck((const char *)text.ptr, text.len);
}

const char *texts_keep(struct texts *texts, struct slice bytes)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    const char *kept = arena_copy(texts->arena, spell_text(bytes, LINE_ENDS_LF, &scratch));

    texts->failed |= !kept || scratch.failed;
    return kept ? kept : "";
}

const char *texts_format(struct texts *texts, const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list args;

    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    texts->failed |= !text;
    return texts_keep(texts, slice_text(text));
}

const char *texts_within(struct texts *texts, const char *heading)
{
    if (heading[0] < 'A' || heading[0] > 'Z' || !heading[1] ||
        strpbrk(heading + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return heading;
    return texts_format(texts, "%c%s", tolower(heading[0]), heading + 1);
}

struct sum_text spell_sum(sum_t minor, unsigned scale)
{
    struct sum_text out = {0};
    char reversed[sizeof out.text];
    size_t len = 0;
    sum_t rest = minor < 0 ? -minor : minor;

    for (unsigned place = 0; rest || place <= scale; place++) {
        /* Dividing 128 bits is slow, and nearly no number needs it. */
        sum_t tens = rest <= UINT64_MAX ? (uint64_t)rest / 10 : rest / 10;

        if (place && place >= scale && (place - scale) % 3 == 0)
            reversed[len++] = place == scale ? '.' : ',';
        reversed[len++] = (char)('0' + (int)(rest - 10 * tens));
        rest = tens;
    }
    if (minor < 0)
        reversed[len++] = '-';
    for (size_t i = 0; i < len; i++)
        out.text[i] = reversed[len - 1 - i];
    return out;
}
