/* The layout is that of PKWARE's APPNOTE.TXT, section 4.3. libarchive is not used here because it
 * reads either the directory or the local records, and never compares the two. */
#include "validators/lib/archive/zip.h"

#include <sys/stat.h>

#define LOCAL_MAGIC SLICE("PK\3\4")
#define CENTRAL_MAGIC SLICE("PK\1\2")
#define DESCRIPTOR_MAGIC SLICE("PK\7\10")
#define END_MAGIC SLICE("PK\5\6")
#define END64_MAGIC SLICE("PK\6\6")
#define LOCATOR_MAGIC SLICE("PK\6\7")

enum {
    LOCAL_BYTES = 30,
    CENTRAL_BYTES = 46,
    END_BYTES = 22,
    END64_BYTES = 56,
    LOCATOR_BYTES = 20,
    FLAG_ENCRYPTED = 1 << 0,
    FLAG_DESCRIPTOR = 1 << 3,
    EXTRA_ZIP64 = 0x0001,
    EXTRA_UNICODE_PATH = 0x7075,
    EXTRA_LIBARCHIVE = 0x6c78, /* can turn a file into a link, for libarchive alone */
    UNICODE_PATH_PREFIX = 5,
};

/* What a local record and a directory entry both say. */
struct record {
    uint64_t flags, method, crc, packed_size, size, offset;
    struct slice name, extra;
    bool is_zip64;
};

struct listed {
    struct record record;
    struct zip_entry entry;
};

struct directory {
    uint64_t count, size, offset;
};

/* A field of a record whose length has been checked. */
static uint64_t field(struct slice record, size_t offset, size_t width)
{
    struct slice rest = slice_skip(record, offset);
    uint64_t value;

    return slice_take_le(&rest, width, &value) ? value : 0;
}

void zip_free(struct zip *zip)
{
    member_names_free(&zip->names);
    arena_free(&zip->arena);
}

/* The last end record within reach of a comment's length, as readers search for it. */
static size_t find_end(struct slice bytes)
{
    for (size_t back = END_BYTES; back <= bytes.len && back <= END_BYTES + UINT16_MAX; back++)
        if (bytes.ptr[bytes.len - back] == 'P' &&
            slice_starts_with(slice_skip(bytes, bytes.len - back), END_MAGIC))
            return bytes.len - back;
    return SLICE_NOWHERE;
}

bool zip_is_within(struct slice bytes)
{
    size_t end = find_end(bytes);

    if (end == SLICE_NOWHERE)
        return false;
    struct slice record = slice_skip(bytes, end);
    uint64_t size = field(record, 12, 4);

    return (size <= end && slice_starts_with(slice_skip(bytes, end - size), CENTRAL_MAGIC)) ||
           slice_starts_with(slice_skip(bytes, field(record, 16, 4)), CENTRAL_MAGIC) ||
           (end >= LOCATOR_BYTES &&
            slice_starts_with(slice_skip(bytes, end - LOCATOR_BYTES), LOCATOR_MAGIC));
}

static bool agrees(uint64_t narrow, uint64_t saturated, uint64_t wide)
{
    return narrow == saturated || narrow == wide;
}

/* Takes the zip64 end record and its locator, if they are there, from the end of `*body`. */
static bool read_end64(struct slice *body, struct directory *directory, struct error *err)
{
    if (body->len < END64_BYTES + LOCATOR_BYTES)
        return true;
    size_t start = body->len - END64_BYTES - LOCATOR_BYTES;
    struct slice end = slice_skip(*body, start), locator = slice_skip(end, END64_BYTES);
    struct directory wide = {field(end, 32, 8), field(end, 40, 8), field(end, 48, 8)};

    if (!slice_starts_with(locator, LOCATOR_MAGIC))
        return true;
    if (!slice_starts_with(end, END64_MAGIC) || field(locator, 8, 8) != start ||
        field(end, 24, 8) != wide.count || !agrees(directory->count, UINT16_MAX, wide.count) ||
        !agrees(directory->size, UINT32_MAX, wide.size) ||
        !agrees(directory->offset, UINT32_MAX, wide.offset))
        return refuse(err, "its two end records disagree");
    *directory = wide;
    *body = slice_head(*body, start);
    return true;
}

static bool read_end(struct slice bytes, struct directory *directory, struct zip *zip,
                     struct error *err)
{
    size_t start = find_end(bytes);

    if (start == SLICE_NOWHERE)
        return refuse(err, "it has no zip directory: it is cut short, or not a zip file");
    struct slice end = slice_skip(bytes, start), body = slice_head(bytes, start);

    zip->comment = slice_skip(end, END_BYTES);
    *directory = (struct directory){field(end, 10, 2), field(end, 12, 4), field(end, 16, 4)};
    if (field(end, 20, 2) != zip->comment.len)
        return refuse(err, "it has stray bytes after the end of the zip directory");
    if (field(end, 4, 4) != 0 || field(end, 8, 2) != directory->count)
        return refuse(err, "it is one part of a split zip file");
    if (!read_end64(&body, directory, err))
        return false;
    if (directory->size > body.len || directory->offset != body.len - directory->size)
        return refuse(err, "it has stray bytes before or inside the zip data");
    return true;
}

static bool widen(struct slice *values, uint64_t *value)
{
    return *value != UINT32_MAX || slice_take_le(values, 8, value);
}

/* False if an extra field is malformed, or would give some readers another name or type. */
static bool apply_extras(struct record *record)
{
    struct slice rest = record->extra, data;
    uint64_t id, len;

    while (slice_take_le(&rest, 2, &id) && slice_take_le(&rest, 2, &len)) {
        if (!slice_take(&rest, len, &data) || id == EXTRA_LIBARCHIVE)
            return false;
        if (id == EXTRA_UNICODE_PATH && data.len > UNICODE_PATH_PREFIX &&
            !slice_equal(slice_skip(data, UNICODE_PATH_PREFIX), record->name))
            return false;
        if (id != EXTRA_ZIP64)
            continue;
        if (record->is_zip64 || !widen(&data, &record->size) ||
            !widen(&data, &record->packed_size) || !widen(&data, &record->offset))
            return false;
        record->is_zip64 = true;
    }
    return true;
}

/* Both kinds of record have the same run of fields, from the flags to the extras' length. */
static bool take_record(struct slice *rest, struct slice fields, uint64_t offset,
                        struct record *out)
{
    *out = (struct record){.flags = field(fields, 0, 2),
                           .method = field(fields, 2, 2),
                           .crc = field(fields, 8, 4),
                           .packed_size = field(fields, 12, 4),
                           .size = field(fields, 16, 4),
                           .offset = offset};
    return slice_take(rest, field(fields, 20, 2), &out->name) &&
           slice_take(rest, field(fields, 22, 2), &out->extra) && apply_extras(out);
}

static bool take_listed(struct slice *rest, struct listed *out, struct error *err)
{
    struct record *record = &out->record;
    struct zip_entry *entry = &out->entry;
    struct slice fixed;

    if (!slice_take(rest, CENTRAL_BYTES, &fixed) || !slice_starts_with(fixed, CENTRAL_MAGIC) ||
        !take_record(rest, slice_skip(fixed, 8), field(fixed, 42, 4), record) ||
        !slice_take(rest, field(fixed, 32, 2), &entry->comment))
        return refuse(err, "its zip directory is malformed, or gives a member two names");
    uint64_t type = field(fixed, 40, 2) & S_IFMT;

    entry->member.is_folder = slice_ends_with(record->name, SLICE("/"));
    entry->member.size = record->size;
    entry->is_encrypted = record->flags & FLAG_ENCRYPTED;
    entry->method = record->method;
    entry->crc = record->crc;
    if (type == S_IFLNK)
        return refuse_member(record->name, "is a link. Store the file itself", err);
    /* Info-ZIP marks what it read from a pipe as a FIFO, and unpacks it as a file. */
    if (type && type != S_IFIFO && type != (entry->member.is_folder ? S_IFDIR : S_IFREG))
        return refuse_member(record->name, "is not a plain file or folder", err);
    if (entry->member.is_folder && record->size)
        return refuse_member(record->name, "is a folder that holds data", err);
    return true;
}

/* The descriptor is all that lies between the data and the next record. */
static bool descriptor_agrees(struct slice descriptor, const struct record *listed)
{
    if (descriptor.len % 8 == 0 && !slice_strip_prefix(&descriptor, DESCRIPTOR_MAGIC))
        return false;
    size_t width = descriptor.len == 12 ? 4 : 8;

    return descriptor.len == 4 + 2 * width && field(descriptor, 0, 4) == listed->crc &&
           field(descriptor, 4, width) == listed->packed_size &&
           field(descriptor, 4 + width, width) == listed->size;
}

static bool local_agrees(const struct record *local, const struct record *listed)
{
    bool is_deferred = local->flags & FLAG_DESCRIPTOR;

    return slice_equal(local->name, listed->name) && local->method == listed->method &&
           !((local->flags ^ listed->flags) & FLAG_ENCRYPTED) &&
           (local->crc == listed->crc || (is_deferred && !local->crc)) &&
           (local->size == listed->size || (is_deferred && !local->size)) &&
           (local->packed_size == listed->packed_size || (is_deferred && !local->packed_size));
}

/* Stored data of no stated size ends, for a streaming reader, at the first descriptor that fits. */
static bool ends_early(struct slice data)
{
    struct slice rest = data;

    for (size_t at; (at = slice_find(rest, DESCRIPTOR_MAGIC)) != SLICE_NOWHERE;) {
        rest = slice_skip(rest, at);
        if (field(rest, 8, 4) == data.len - rest.len)
            return true;
        rest = slice_skip(rest, 1);
    }
    return false;
}

/* `span` runs from this member's local record to the next one. */
static bool read_local(struct slice span, struct listed *listed, struct error *err)
{
    const struct record *record = &listed->record;
    struct record local;
    struct slice fixed;

    if (!slice_take(&span, LOCAL_BYTES, &fixed) || !slice_starts_with(fixed, LOCAL_MAGIC) ||
        !take_record(&span, slice_skip(fixed, 6), 0, &local) || !local_agrees(&local, record))
        return refuse_member(record->name, "has a local header that disagrees with the directory",
                             err);
    if (!slice_take(&span, record->packed_size, &listed->entry.packed))
        return refuse_member(record->name, "overlaps the next one", err);
    if (local.flags & FLAG_DESCRIPTOR && local.method == 0 && ends_early(listed->entry.packed))
        return refuse_member(record->name, "would end early for a streaming reader", err);
    if (local.flags & FLAG_DESCRIPTOR ? !descriptor_agrees(span, record) : span.len != 0)
        return refuse_member(record->name,
                             "is followed by stray bytes that the directory does not list", err);
    return true;
}

static int by_offset(const void *a, const void *b)
{
    uint64_t left = ((const struct listed *)a)->record.offset;
    uint64_t right = ((const struct listed *)b)->record.offset;

    return (left > right) - (left < right);
}

static bool read_locals(struct slice body, struct listed *listed, struct zip *zip,
                        struct error *err)
{
    qsort(listed, zip->count, sizeof *listed, by_offset);
    if ((zip->count ? listed[0].record.offset : body.len) != 0)
        return refuse(err, "it has stray bytes before the first member that the directory lists");
    for (size_t i = 0; i < zip->count; i++) {
        size_t end = i + 1 < zip->count ? listed[i + 1].record.offset : body.len;

        if (!read_local(slice_skip(slice_head(body, end), listed[i].record.offset), &listed[i],
                        err))
            return false;
        zip->entries[i] = listed[i].entry;
        if (!member_name(&zip->names, listed[i].record.name, &zip->entries[i].member, err))
            return false;
    }
    return true;
}

bool zip_open(struct slice bytes, struct allowance *allowance, struct zip *out, struct error *err)
{
    AUTO_ARENA struct arena scratch = {0};
    struct allowance after = *allowance;
    struct directory directory;

    if (!read_end(bytes, &directory, out, err) || !allowance_spend(&after, directory.count, 0, err))
        return false;
    struct slice rest = slice_head(slice_skip(bytes, directory.offset), directory.size);
    struct listed *listed = arena_alloc(&scratch, directory.count, sizeof *listed);

    out->count = directory.count;
    out->entries = arena_alloc(&out->arena, out->count, sizeof *out->entries);
    if (!listed || !out->entries)
        return fail_memory(err);
    for (size_t i = 0; i < out->count; i++)
        if (!take_listed(&rest, &listed[i], err) ||
            !allowance_spend(&after, 0, listed[i].record.size, err))
            return false;
    if (rest.len)
        return refuse(err, "its zip directory holds more members than it counts");
    *allowance = after;
    return read_locals(slice_head(bytes, directory.offset), listed, out, err);
}

const struct zip_entry *zip_find(const struct zip *zip, struct slice name)
{
    size_t position = member_names_find(&zip->names, name);

    return position < zip->count ? &zip->entries[position] : NULL;
}
