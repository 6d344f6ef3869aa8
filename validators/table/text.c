#include "validators/table/text.h"

#include "common/base/io.h"
#include "common/base/scan.h"
#include "common/base/utf8.h"
#include "validators/table/heading.h"
#include "validators/table/vector.h"

enum { LONGEST_CHARACTER = 4, STRIDE = 512 };

/* Names as Python and Windows mean them, which iconv lacks or takes more narrowly. */
static const char *const other_names[][2] = {
    {"utf-8", "UTF-8"},         {"utf-8-sig", "UTF-8"}, {"latin-1", "ISO-8859-1"},
    {"mac-roman", "macintosh"}, {"shift-jis", "CP932"}, {"gbk", "GB18030"},
};

static bool keeps_ascii(iconv_t decoder)
{
    char line_ends[] = "\n\n\n\n", decoded[sizeof line_ends] = "", *in = line_ends, *out = decoded;
    size_t left = strlen(line_ends), room = left;

    iconv(decoder, &in, &left, &out, &room);
    return strcmp(decoded, line_ends) == 0;
}

bool text_set_encoding(struct text *text, const char *name)
{
    for (size_t i = 0; i < COUNT(other_names); i++)
        if (heading_matches(slice_text(name), other_names[i][0]))
            name = other_names[i][1];
    text_close(text);
    text->tolerant = true;
    if (strcmp(name, "UTF-8") == 0)
        return true;
    /* No name is the locale's, and a slash starts options that drop bytes in silence. */
    if (!is_letter((uint8_t)name[0]) && !is_digit((uint8_t)name[0]))
        return false;
    iconv_t decoder = iconv_open("UTF-8", name);

    if ((intptr_t)decoder == -1)
        return false;
    text->decoder = decoder;
    text->tolerant = keeps_ascii(decoder);
    return !strchr(name, '/');
}

void text_close(struct text *text)
{
    if (text->decoder)
        iconv_close(TAKE(text->decoder));
}

/* Whether the byte at `at` cannot follow the three before it in UTF-8. */
static inline uint8_t is_malformed(const uint8_t *at)
{
    uint8_t byte = at[0], last = at[-1];
    uint8_t must_continue = (last >= 0xC0) | (at[-2] >= 0xE0) | (at[-3] >= 0xF0);
    /* A second byte tells an overlong form, a surrogate, and a code past U+10FFFF. */
    uint8_t bad_lead = byte < 0xA0 ? 0xE0 : 0xED, bad_long_lead = byte < 0x90 ? 0xF0 : 0xF4;

    return (must_continue ^ ((byte & 0xC0) == 0x80)) | ((last & 0xFE) == 0xC0) | (last > 0xF4) |
           (last == bad_lead) | (last == bad_long_lead);
}

VECTORISED static bool stride_is_malformed(const uint8_t *stride)
{
    uint8_t malformed = 0, seen = stride[-1] | stride[-2] | stride[-3];

    for (size_t i = 0; i < STRIDE; i++)
        seen |= stride[i];
    if (seen < 0x80)
        return false;
    for (size_t i = 0; i < STRIDE; i++)
        malformed |= is_malformed(stride + i);
    return malformed;
}

size_t text_valid_prefix(struct slice bytes)
{
    size_t at = utf8_valid_prefix(slice_head(bytes, 2 * LONGEST_CHARACTER));

    if (at < LONGEST_CHARACTER)
        return at;
    while (at + STRIDE <= bytes.len && !stride_is_malformed(bytes.ptr + at))
        at += STRIDE;
    /* The last character that was seen may be incomplete. */
    do
        at--;
    while ((bytes.ptr[at] & 0xC0) == 0x80);
    return at + utf8_valid_prefix(slice_skip(bytes, at));
}

/* What became of one block. A character that its end cuts is read again with the next. */
struct decoded {
    size_t used, len;
    bool stuck; /* at a byte that is not text */
};

static struct decoded check_utf8(struct text *text, uint8_t *block, size_t size, bool is_last)
{
    size_t at = text_valid_prefix(slice_of(block, size));

    while (at < size && (is_last || size - at >= LONGEST_CHARACTER)) {
        if (!text->tolerant)
            return (struct decoded){at, at, true};
        block[at] = CELL_BAD_BYTE;
        text->damaged = true;
        at += utf8_valid_prefix(slice_of(block + at, size - at));
    }
    return (struct decoded){at, at, false};
}

static struct decoded convert(struct text *text, struct slice raw, uint8_t *block, bool is_last)
{
    char *in = (char *)raw.ptr, *out = (char *)block;
    size_t left = raw.len, room = TEXT_BLOCK_BYTES;
    bool stuck = false;

    if (!text->begun)
        iconv(text->decoder, NULL, NULL, NULL, NULL);
    text->begun = true;
    while (iconv(text->decoder, &in, &left, &out, &room) == (size_t)-1 && room &&
           (errno == EILSEQ || (errno == EINVAL && is_last)) && !(stuck = !text->tolerant)) {
        *out++ = CELL_BAD_BYTE;
        text->damaged = true;
        room--;
        in += left > 0;
        left -= left > 0;
    }
    if (is_last && !left) /* a converter may hold a letter back, in case an accent follows */
        iconv(text->decoder, NULL, NULL, &out, &room);
    return (struct decoded){raw.len - left, TEXT_BLOCK_BYTES - room, stuck};
}

bool text_read_at(const struct text *text, void *out, size_t len, uint64_t offset,
                  struct error *err)
{
    if (text->memory)
        memcpy(out, text->memory + offset, len);
    return text->memory || io_read_at(text->fd, out, len, offset, err);
}

bool text_next(struct text *text, uint8_t *block, size_t *len, enum flaw_kind *flaw,
               struct error *err)
{
    uint8_t encoded[TEXT_BLOCK_BYTES / LONGEST_CHARACTER];
    uint64_t left = text->end - text->offset;
    size_t most = text->decoder ? sizeof encoded : TEXT_BLOCK_BYTES;
    size_t size = left < most ? left : most;

    if (!text_read_at(text, text->decoder ? encoded : block, size, text->offset, err))
        return false;
    struct decoded got = text->decoder ? convert(text, slice_of(encoded, size), block, size == left)
                                       : check_utf8(text, block, size, size == left);
    const uint8_t *nul = memchr(block, 0, got.len);

    text->offset += got.used;
    *len = nul ? (size_t)(nul - block) : got.len;
    *flaw = nul ? FLAW_NUL : got.stuck ? FLAW_ENCODING : FLAW_NONE;
    return true;
}

static void add_replacing(struct buffer *out, struct slice text, struct slice old, struct slice new)
{
    for (size_t at; (at = slice_find(text, old)) != SLICE_NOWHERE;
         text = slice_skip(text, at + old.len)) {
        buffer_add(out, slice_head(text, at));
        buffer_add(out, new);
    }
    buffer_add(out, text);
}

bool text_read_all(struct text *text, struct buffer *out, enum flaw_kind *flaw, struct error *err)
{
    uint8_t block[TEXT_BLOCK_BYTES];
    size_t len;

    for (*flaw = FLAW_NONE; text->offset < text->end && !*flaw && !out->failed;) {
        if (!text_next(text, block, &len, flaw, err))
            return false;
        add_replacing(out, slice_of(block, len), SLICE("\x1A"), SLICE(TEXT_BAD_CHARACTER));
    }
    return true;
}

void text_add_cell(struct buffer *cell, struct slice piece)
{
    add_replacing(cell, piece, SLICE(TEXT_BAD_CHARACTER), SLICE("\x1A"));
}
