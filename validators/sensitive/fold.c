#include "validators/sensitive/fold.h"

#include "common/base/utf8.h"

enum { DROPPED = 0, REPLACEMENT_CHARACTER = 0xFFFD };

struct mapping {
    uint32_t first, last;
    uint32_t to;
    bool counts_up; /* `first` becomes `to`, the next `to` + 1, and so on */
};

/* Sorted. */
static const struct mapping look_alikes[] = {
    {0x00A0, 0x00A0, ' ', false},       {0x00AD, 0x00AD, DROPPED, false},
    {0x034F, 0x034F, DROPPED, false},   {0x0660, 0x0669, '0', true},
    {0x06F0, 0x06F9, '0', true},        {0x0966, 0x096F, '0', true},
    {0x2000, 0x200A, ' ', false},       {0x200B, 0x200F, DROPPED, false},
    {0x2010, 0x2015, '-', false},       {0x2018, 0x2019, '\'', false},
    {0x202A, 0x202E, DROPPED, false},   {0x202F, 0x202F, ' ', false},
    {0x205F, 0x205F, ' ', false},       {0x2060, 0x206F, DROPPED, false},
    {0x2212, 0x2212, '-', false},       {0x3000, 0x3000, ' ', false},
    {0xFE00, 0xFE0F, DROPPED, false},   {0xFEFF, 0xFEFF, DROPPED, false},
    {0xFF01, 0xFF5E, '!', true},        {0x1D7CE, 0x1D7D7, '0', true},
    {0x1D7D8, 0x1D7E1, '0', true},      {0x1D7E2, 0x1D7EB, '0', true},
    {0x1D7EC, 0x1D7F5, '0', true},      {0x1D7F6, 0x1D7FF, '0', true},
    {0xE0000, 0xE007F, DROPPED, false},
};

/* Sorted. Turkish pairs I with U+0131 and U+0130 with i, so all four count as one letter. */
static const struct mapping capitals[] = {
    {'A', 'Z', 'a', true},          {0x00C0, 0x00D6, 0x00E0, true}, {0x00D8, 0x00DE, 0x00F8, true},
    {0x0130, 0x0131, 'i', false},   {0x0178, 0x0178, 0x00FF, true}, {0x0391, 0x03A9, 0x03B1, true},
    {0x03C2, 0x03C2, 0x03C3, true}, {0x0400, 0x040F, 0x0450, true}, {0x0410, 0x042F, 0x0430, true},
};

/* Runs that start with a capital, and in which each is followed by its small letter. Sorted. */
static const struct {
    uint32_t first, last;
} pairs[] = {
    {0x0100, 0x012F}, {0x0132, 0x0137}, {0x0139, 0x0148}, {0x014A, 0x0177}, {0x0179, 0x017E},
    {0x01A0, 0x01A5}, {0x01AF, 0x01B0}, {0x01CD, 0x01DC}, {0x01F8, 0x021F}, {0x048A, 0x04BF},
    {0x04D0, 0x052F}, {0x1E00, 0x1E95}, {0x1EA0, 0x1EFF},
};

static uint32_t map(const struct mapping *table, size_t count, uint32_t code)
{
    for (const struct mapping *row = table; row < table + count && row->first <= code; row++)
        if (code <= row->last)
            return row->to + (row->counts_up ? code - row->first : 0);
    return code;
}

static size_t ascii_prefix(struct slice text)
{
    size_t len = 0;

    for (uint64_t word; text.len - len >= sizeof word; len += sizeof word) {
        memcpy(&word, text.ptr + len, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (len < text.len && text.ptr[len] < 0x80)
        len++;
    return len;
}

/* Takes ASCII and then one other character. False if that one stays as it is, or there is none. */
static bool take_changed(struct slice *text, size_t *kept, uint32_t *folded)
{
    size_t before = text->len;
    uint32_t code;

    *text = slice_skip(*text, ascii_prefix(*text));
    *kept = before - text->len;
    if (!text->len)
        return false;
    if (!utf8_take(text, &code)) {
        *text = slice_skip(*text, 1);
        *folded = REPLACEMENT_CHARACTER;
        return true;
    }
    *folded = map(look_alikes, COUNT(look_alikes), code);
    if (*folded == code)
        *kept = before - text->len;
    return *folded != code;
}

bool fold_is_needed(struct slice text)
{
    uint32_t folded;
    size_t kept;

    while (text.len)
        if (take_changed(&text, &kept, &folded))
            return true;
    return false;
}

void fold_text(struct slice text, struct buffer *out)
{
    while (text.len) {
        struct slice start = text;
        uint32_t folded = DROPPED;
        size_t kept;
        bool changed = take_changed(&text, &kept, &folded);

        buffer_add(out, slice_head(start, kept));
        if (changed && folded != DROPPED)
            utf8_add(out, folded);
    }
}

uint32_t fold_case(uint32_t code)
{
    for (size_t i = 0; i < COUNT(pairs) && pairs[i].first <= code; i++)
        if (code <= pairs[i].last)
            return pairs[i].first + ((code - pairs[i].first) | 1);
    return map(capitals, COUNT(capitals), code);
}
