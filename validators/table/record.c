#include "validators/table/record.h"

/* No-break, narrow, thin, figure, ideographic and zero-width spaces; direction marks; a BOM. */
static const char *const paddings[] = {"\u00A0", "\u202F", "\u2009", "\u2007", "\u3000",
                                       "\u200B", "\u200E", "\u200F", "\uFEFF"};

static bool has_wide_edge(struct slice text)
{
    return text.len && (text.ptr[0] | text.ptr[text.len - 1]) >= 0x80;
}

struct slice cell_trim_slowly(struct slice text)
{
    size_t before;

    do {
        before = text.len;
        text = slice_trim(text);
        for (size_t i = 0; i < COUNT(paddings) && has_wide_edge(text); i++) {
            slice_strip_prefix(&text, slice_text(paddings[i]));
            slice_strip_suffix(&text, slice_text(paddings[i]));
        }
    } while (text.len < before);
    return text;
}

size_t record_used_width(const struct record *record)
{
    size_t width = record->count;

    while (width && cell_trim(record->cells[width - 1]).len == 0)
        width--;
    return width;
}

bool record_has_any_bad_bytes(const struct record *record)
{
    for (size_t at = 0; record->damaged && at < record->count; at++)
        if (record_has_bad_bytes(record, at))
            return true;
    return false;
}

bool record_is_rule(const struct record *record)
{
    enum { SHORTEST_RULE = 3 };
    size_t longest = 0;

    for (size_t at = 0; at < record->count; at++) {
        struct slice text = record->cells[at];

        for (size_t i = 0, run = 0; i < text.len; i++) {
            uint8_t byte = text.ptr[i];

            run = byte == '-' || byte == '=' || byte == '_' ? run + 1 : 0;
            if (!run && byte != '|' && byte != '+' && byte != ':' && byte != ' ')
                return false;
            longest = run > longest ? run : longest;
        }
    }
    return longest >= SHORTEST_RULE;
}

bool record_copy(const struct record *record, struct arena *arena, struct record *out)
{
    struct slice *cells = arena_alloc(arena, record->count, sizeof *cells);
    struct cell_note *notes = arena_alloc(arena, record->count, sizeof *notes);

    if (!cells || !notes)
        return false;
    for (size_t i = 0; i < record->count; i++) {
        cells[i] = slice_of(arena_copy(arena, record->cells[i]), record->cells[i].len);
        notes[i] = record_note(record, i);
        if (!cells[i].ptr)
            return false;
    }
    *out = (struct record){record->line, cells, record->count, notes, .damaged = record->damaged};
    return true;
}
