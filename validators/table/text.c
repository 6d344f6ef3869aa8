#include "validators/table/text.h"

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/base/utf8.h"
#include "validators/table/heading.h"
#include "validators/table/vector.h"

enum { LONGEST_CHARACTER = 4, STRIDE = 512 };

const char *const encoding_names[ENCODING_COUNT + 1] = {
    "UTF-8",        "UTF-16LE",     "UTF-16BE",     "UTF-32LE",   "UTF-32BE",
    "Windows-1252", "Windows-1250", "Windows-1251", "ISO-8859-1", "ISO-8859-15",
    "macintosh",    "CP850",        "CP932",        "GB18030",
};

static const char *const other_names[][2] = {
    {"utf-8-sig", "UTF-8"},     {"utf-16", "UTF-16LE"},     {"cp1252", "Windows-1252"},
    {"cp1250", "Windows-1250"}, {"cp1251", "Windows-1251"}, {"latin-1", "ISO-8859-1"},
    {"mac-roman", "macintosh"}, {"shift-jis", "CP932"},     {"gbk", "GB18030"},
};

bool encoding_find(const char *name, enum encoding *out)
{
    for (size_t i = 0; i < COUNT(other_names); i++)
        if (heading_matches(slice_text(name), other_names[i][0]))
            name = other_names[i][1];
    for (*out = 0; *out < ENCODING_COUNT; ++*out)
        if (heading_matches(slice_text(name), encoding_names[*out]))
            return true;
    return false;
}

void decoders_open(struct decoders *out)
{
    out->from[ENCODING_UTF8] = NULL;
    for (size_t i = ENCODING_UTF8 + 1; i < ENCODING_COUNT; i++) {
        iconv_t decoder = iconv_open("UTF-8", encoding_names[i]);

        out->from[i] = (intptr_t)decoder == -1 ? NULL : decoder;
    }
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

/* Gives the number of bytes of `raw` that were used. */
static size_t decode(iconv_t decoder, struct slice raw, uint8_t *block, size_t *len)
{
    char *in = (char *)raw.ptr, *out = (char *)block;
    size_t left = raw.len, room = TEXT_BLOCK_BYTES;

    iconv(decoder, &in, &left, &out, &room);
    *len = TEXT_BLOCK_BYTES - room;
    return raw.len - left;
}

bool text_next(struct text *text, uint8_t *block, size_t *len, enum flaw_kind *flaw,
               struct error *err)
{
    uint8_t encoded[TEXT_BLOCK_BYTES / LONGEST_CHARACTER];
    uint64_t left = text->end - text->offset;
    size_t most = text->decoder ? sizeof encoded : TEXT_BLOCK_BYTES;
    size_t size = left < most ? left : most, used;

    if (!io_read_at(text->fd, text->decoder ? encoded : block, size, text->offset, err))
        return false;
    if (text->decoder)
        used = decode(text->decoder, slice_of(encoded, size), block, len);
    else
        used = *len = text_valid_prefix(slice_of(block, size));
    text->offset += used;

    /* A character that the end of the block cuts is read again with the next block. */
    bool cut = size < left && size - used < LONGEST_CHARACTER;
    const uint8_t *nul = memchr(block, 0, *len);

    *flaw = nul ? FLAW_NUL : used == size || cut ? FLAW_NONE : FLAW_ENCODING;
    if (nul)
        *len = (size_t)(nul - block);
    return true;
}
