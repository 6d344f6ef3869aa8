#include "validators/table/compound.h"

#include "validators/lib/archive/member.h"

enum { HEADER_BYTES = 512, HEADER_FAT_SECTORS = 109, MINI_SECTOR = 64, MINI_CUTOFF = 4096 };
enum {
    AT_SHIFT = 30,
    AT_FAT_COUNT = 44,
    AT_DIRECTORY = 48,
    AT_MINI_FAT = 60,
    AT_DIFAT = 68,
    AT_FAT_SECTORS = 76
};
enum {
    ENTRY_BYTES = 128,
    AT_NAME_BYTES = 64,
    AT_LEFT = 68,
    AT_CHILD = 76,
    AT_START = 116,
    AT_SIZE = 120
};

#define LAST_ID UINT32_C(0xFFFFFFFA) /* a higher one ends a chain */
#define WHOLE_CHAIN UINT64_MAX

/* Sectors, and the table that gives the one after each. */
struct disk {
    struct slice sectors;
    size_t sector_bytes;
    struct buffer fat;
};

struct compound {
    struct disk disk, mini;
    struct buffer directory, mini_sectors, pending;
};

static void compound_free(struct compound *compound)
{
    buffer_free(&compound->disk.fat);
    buffer_free(&compound->mini.fat);
    buffer_free(&compound->directory);
    buffer_free(&compound->mini_sectors);
    buffer_free(&compound->pending);
}

/* Past the end it is an id that ends a chain. */
static uint32_t word_at(struct slice bytes, uint64_t offset)
{
    struct slice rest = slice_skip(bytes, offset);
    uint64_t word;

    return slice_take_le(&rest, 4, &word) ? (uint32_t)word : UINT32_MAX;
}

static struct slice sector(const struct disk *disk, uint64_t id)
{
    return slice_head(slice_skip(disk->sectors, id * disk->sector_bytes), disk->sector_bytes);
}

/* A chain that loops is longer than the disk. */
static bool read_chain(const struct disk *disk, uint64_t id, uint64_t size, struct buffer *out)
{
    uint64_t got = 0;

    for (; id <= LAST_ID && got < size; id = word_at(buffer_slice(&disk->fat), 4 * id)) {
        struct slice piece = slice_head(sector(disk, id), size - got);

        got += piece.len;
        if (got > disk->sectors.len || (piece.len < disk->sector_bytes && got < size))
            return false;
        buffer_add(out, piece);
    }
    return !out->failed && (size == WHOLE_CHAIN || got == size);
}

/* The header lists the first sectors of the table, and a chain of its own lists the rest. */
static bool read_fat(struct slice file, struct disk *disk)
{
    struct slice list =
        slice_head(slice_skip(file, AT_FAT_SECTORS), 4 * (size_t)HEADER_FAT_SECTORS);
    uint32_t next = word_at(file, AT_DIFAT);

    for (uint32_t left = word_at(file, AT_FAT_COUNT); left; left--, list = slice_skip(list, 4)) {
        if (!list.len) {
            list = slice_head(sector(disk, next), disk->sector_bytes - 4);
            next = word_at(sector(disk, next), list.len);
        }
        struct slice piece = sector(disk, word_at(list, 0));

        buffer_add(&disk->fat, piece);
        if (piece.len < disk->sector_bytes || disk->fat.failed)
            return false;
    }
    return true;
}

static bool is_named(struct slice entry, const char *name)
{
    size_t len = strlen(name);

    for (size_t i = 0; i < len; i++)
        if ((word_at(entry, 2 * i) & 0xFFDF) != ((uint8_t)name[i] & 0xDFU))
            return false;
    return (word_at(entry, AT_NAME_BYTES) & 0xFFFF) == 2 * len + 2;
}

/* Only among the root's children: a workbook can hold other workbooks. Empty if there is none. */
static struct slice find_entry(struct compound *compound, const char *name)
{
    struct slice directory = buffer_slice(&compound->directory);

    buffer_add(&compound->pending, slice_head(slice_skip(directory, AT_CHILD), 4));
    for (size_t at = 0; at < compound->pending.len; at += 4) {
        uint64_t id = word_at(buffer_slice(&compound->pending), at);
        struct slice entry = slice_head(slice_skip(directory, id * ENTRY_BYTES), ENTRY_BYTES);

        if (entry.len == ENTRY_BYTES && is_named(entry, name))
            return entry;
        buffer_add(&compound->pending, slice_head(slice_skip(entry, AT_LEFT), 8));
    }
    return SLICE("");
}

static bool read_stream(struct slice file, struct compound *compound, struct slice entry,
                        struct buffer *out)
{
    struct slice root = buffer_slice(&compound->directory);
    uint32_t start = word_at(entry, AT_START), size = word_at(entry, AT_SIZE);

    if (size >= MINI_CUTOFF)
        return read_chain(&compound->disk, start, size, out);
    if (!read_chain(&compound->disk, word_at(file, AT_MINI_FAT), WHOLE_CHAIN,
                    &compound->mini.fat) ||
        !read_chain(&compound->disk, word_at(root, AT_START), word_at(root, AT_SIZE),
                    &compound->mini_sectors))
        return false;
    compound->mini.sectors = buffer_slice(&compound->mini_sectors);
    return read_chain(&compound->mini, start, size, out);
}

bool compound_read(struct slice file, const char *name, struct buffer *out, bool *found,
                   struct error *err)
{
    uint32_t shift = word_at(file, AT_SHIFT) & 0xFFFF;
    size_t sector_bytes = shift == 12 ? 4096 : HEADER_BYTES;
    AUTO(compound_free)
    struct compound compound = {
        .disk = {slice_skip(file, sector_bytes), sector_bytes, buffer_new(file.len)},
        .mini = {.sector_bytes = MINI_SECTOR, .fat = buffer_new(file.len)},
        .directory = buffer_new(file.len),
        .mini_sectors = buffer_new(file.len),
        .pending = buffer_new(file.len),
    };

    if ((shift != 9 && shift != 12) || !read_fat(file, &compound.disk) ||
        !read_chain(&compound.disk, word_at(file, AT_DIRECTORY), WHOLE_CHAIN, &compound.directory))
        return refuse(err, "it is cut short or damaged");
    struct slice entry = find_entry(&compound, name);

    *found = entry.len > 0;
    return !*found || read_stream(file, &compound, entry, out) ||
           refuse(err, "it is cut short or damaged");
}
