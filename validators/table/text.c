#include "validators/table/text.h"

#include "base/io.h"
#include "base/names.h"
#include "base/utf8.h"
#include "validators/table/heading.h"

enum { LONGEST_CHARACTER = 4 };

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
        used = *len = utf8_valid_prefix(slice_of(block, size));
    text->offset += used;

    /* A character that the end of the block cuts is read again with the next block. */
    bool cut = size < left && size - used < LONGEST_CHARACTER;
    const uint8_t *nul = memchr(block, 0, *len);

    *flaw = nul ? FLAW_NUL : used == size || cut ? FLAW_NONE : FLAW_ENCODING;
    if (nul)
        *len = (size_t)(nul - block);
    return true;
}
