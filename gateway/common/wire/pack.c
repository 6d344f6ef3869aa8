#include "common/wire/pack.h"

#include <endian.h>

#define MAGIC SLICE("LZP1")
enum { SIZE_OFFSET = 8 };

bool pack_decode_header(struct slice header, size_t *name_len, uint64_t *size)
{
    uint64_t len;

    if (!slice_strip_prefix(&header, MAGIC) || !slice_take_le(&header, 4, &len) ||
        !slice_take_le(&header, 8, size) || len > PACK_MAX_NAME)
        return false;
    *name_len = len;
    return true;
}

bool pack_next(struct slice *pack, struct pack_entry *entry)
{
    struct slice rest = *pack, header;
    size_t name_len;
    uint64_t size;

    if (!slice_take(&rest, PACK_HEADER_BYTES, &header) ||
        !pack_decode_header(header, &name_len, &size) ||
        !slice_take(&rest, name_len, &entry->name) || !slice_take(&rest, size, &entry->bytes))
        return false;
    *pack = rest;
    return true;
}

bool pack_check(struct slice pack, struct error *err)
{
    struct pack_entry entry;

    while (pack_next(&pack, &entry))
        continue;
    return pack.len == 0 || fail(err, "a pack is malformed");
}

bool pack_find(struct slice pack, struct slice name, struct pack_entry *entry)
{
    while (pack_next(&pack, entry))
        if (slice_equal(entry->name, name))
            return true;
    return false;
}

void pack_add_header(struct writer *out, struct slice name, uint64_t size)
{
    name = slice_head(name, PACK_MAX_NAME);
    writer_add(out, MAGIC);
    writer_add_le(out, 4, name.len);
    writer_add_le(out, 8, size);
    writer_add(out, name);
}

void pack_add(struct writer *out, struct slice name, struct slice bytes)
{
    pack_add_header(out, name, bytes.len);
    writer_add(out, bytes);
}

struct pack_mark pack_begin(struct writer *out, struct slice name)
{
    struct pack_mark mark = {.header = writer_position(out)};

    pack_add_header(out, name, UINT64_MAX); /* malformed until pack_end */
    mark.bytes = writer_position(out);
    return mark;
}

void pack_end(struct writer *out, struct pack_mark mark)
{
    uint64_t size = htole64(writer_position(out) - mark.bytes);

    writer_patch(out, mark.header + SIZE_OFFSET, slice_of(&size, sizeof size));
}
