#include "tests/fuzz/support/forge.h"

#include <stdio.h>
#include <zlib.h>

#include "tests/fuzz/support/fuzz.h"

static void add_le(struct buffer *out, size_t width, uint64_t value)
{
    for (size_t i = 0; i < width; i++, value >>= 8)
        buffer_add_byte(out, (uint8_t)value);
}

/* What a local header and a directory record share. */
static void add_zip_fields(struct buffer *out, struct slice name, struct slice bytes)
{
    buffer_add(out, SLICE("\x14\0\0\0\0\0\0\0\x21\0"));
    add_le(out, 4, crc32_z(0, bytes.ptr, bytes.len));
    add_le(out, 4, bytes.len);
    add_le(out, 4, bytes.len);
    add_le(out, 2, name.len);
    add_le(out, 2, 0);
}

void forge_zip(struct slice parts, struct buffer *out)
{
    AUTO_BUFFER struct buffer directory = buffer_new(out->max);
    uint64_t count = 0;

    for (; slice_strip_prefix(&parts, FORGE_PART); count++) {
        struct slice name = fuzz_line(&parts);
        struct slice bytes = slice_head(parts, slice_find(parts, FORGE_PART));

        parts = slice_skip(parts, bytes.len);
        buffer_add(&directory, SLICE("PK\1\2\x14\0"));
        add_zip_fields(&directory, name, bytes);
        add_le(&directory, 10, 0);
        add_le(&directory, 4, out->len);
        buffer_add(&directory, name);
        buffer_add(out, SLICE("PK\3\4"));
        add_zip_fields(out, name, bytes);
        buffer_add(out, name);
        buffer_add(out, bytes);
    }
    size_t start = out->len;

    buffer_add(out, buffer_slice(&directory));
    buffer_add(out, SLICE("PK\5\6\0\0\0\0"));
    add_le(out, 4, count << 16 | count);
    add_le(out, 4, directory.len);
    add_le(out, 6, start);
}

static void mend_png(struct buffer *png)
{
    struct slice rest = slice_skip(buffer_slice(png), 8), chunk, sum;
    uint64_t len;

    while (slice_take_be(&rest, 4, &len) && slice_take(&rest, 4 + len, &chunk) &&
           slice_take(&rest, 4, &sum)) {
        uLong crc = crc32_z(0, chunk.ptr, chunk.len);

        for (size_t i = 0; i < 4; i++)
            ((uint8_t *)sum.ptr)[i] = (uint8_t)(crc >> (24 - 8 * i));
    }
}

static void mend_tar(struct buffer *tar)
{
    enum { BLOCK = 512, SUM_AT = 148, MAGIC_AT = 257 };

    for (size_t at = 0; at + BLOCK <= tar->len; at += BLOCK) {
        uint8_t *header = tar->ptr + at;
        unsigned sum = 0;

        if (memcmp(header + MAGIC_AT, "ustar", 5) != 0)
            continue;
        memset(header + SUM_AT, ' ', 8);
        for (size_t i = 0; i < BLOCK; i++)
            sum += header[i];
        snprintf((char *)header + SUM_AT, 7, "%06o", sum);
    }
}

/* Objects are numbered from 1, and the first is the catalog. */
static void mend_pdf(struct slice body, struct buffer *out)
{
    AUTO_BUFFER struct buffer table = buffer_new(out->max);
    size_t count = 1;

    for (char opening[32];; count++) {
        snprintf(opening, sizeof opening, "\n%zu 0 obj", count);
        size_t at = slice_find(body, slice_text(opening));

        if (at == SLICE_NOWHERE)
            break;
        buffer_printf(&table, "%010zu 00000 n \n", at + 1);
    }
    buffer_printf(out, "\nxref\n0 %zu\n0000000000 65535 f \n%s", count, buffer_text(&table));
    buffer_printf(out, "trailer\n<</Size %zu/Root 1 0 R>>\nstartxref\n%zu\n%%%%EOF\n", count,
                  body.len + 1);
}

void forge_mend(struct slice bytes, struct buffer *out)
{
    buffer_add(out, bytes);
    if (slice_starts_with(bytes, SLICE("\x89PNG")))
        mend_png(out);
    else if (!slice_starts_with(bytes, SLICE("%PDF")))
        mend_tar(out);
    else if (slice_find(bytes, SLICE("startxref")) == SLICE_NOWHERE)
        mend_pdf(bytes, out);
}
