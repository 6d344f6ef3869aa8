#include "validators/content/metadata.h"

#include <inttypes.h>
#include <sys/param.h>

#include "validators/content/words.h"
#include "validators/lib/xml/reader.h"

enum { SMALL_BYTES = 8 * KIB, TAG_BYTES = 12 };

void metadata_judge(const struct subject *subject, uint64_t bytes)
{
    if (bytes > METADATA_MAX_BYTES)
        subject_feature(subject, FEATURE_HIDDEN_CONTENT,
                        "%" PRIu64 " bytes of an image's metadata, where up to %d are ordinary",
                        bytes, METADATA_MAX_BYTES);
}

/* A small block, and which of its bytes are structure. */
struct block {
    struct slice bytes;
    bool is_structure[SMALL_BYTES];
};

/* `part` lies within the block. */
static void discount(struct block *block, struct slice part)
{
    if (part.len)
        memset(&block->is_structure[part.ptr - block->bytes.ptr], true, part.len);
}

/* Text is padded with zeros, and often in UTF-16. */
static size_t count_rest(const struct block *block)
{
    size_t count = 0;

    for (size_t i = 0; i < block->bytes.len; i++)
        count += !block->is_structure[i] && block->bytes.ptr[i];
    return count;
}

/* Colour tables are numbers. A text is the profile's name or notice, in one or many languages. */
static struct slice ordinary_part(struct slice tag)
{
    enum { NAME_BYTES = 80, MAX_LANGUAGES = 40 };
    struct slice rest = slice_skip(tag, 8);
    uint64_t languages;

    if (starts_with_any(tag, NAMES("curv", "para", "XYZ ", "sf32", "chrm", "meas", "view", "mft1",
                                   "mft2", "mAB ", "mBA ", "vcgt", "ndin", "mmod")))
        return tag;
    if (starts_with(tag, "mluc") && slice_take_be(&rest, 4, &languages))
        return slice_head(tag, MIN(languages, MAX_LANGUAGES) * NAME_BYTES);
    return slice_head(tag, starts_with_any(tag, NAMES("desc", "text")) ? NAME_BYTES : 0);
}

/* A header, a count of tags, and for each a name, an offset and a size. */
size_t metadata_of_icc(struct slice profile)
{
    enum { HEADER_BYTES = 128, SIGNATURE_AT = 36, MAX_TAGS = 32 };
    struct slice table = slice_skip(profile, HEADER_BYTES), name;
    struct block block = {profile, {0}};
    uint64_t count, offset, size;

    if (profile.len > SMALL_BYTES || !starts_with(slice_skip(profile, SIGNATURE_AT), "acsp") ||
        !slice_take_be(&table, 4, &count) || count > MAX_TAGS)
        return profile.len;
    discount(&block, slice_head(profile, HEADER_BYTES + 4 + count * TAG_BYTES));
    while (count-- && slice_take(&table, 4, &name) && slice_take_be(&table, 4, &offset) &&
           slice_take_be(&table, 4, &size))
        discount(&block, ordinary_part(slice_head(slice_skip(profile, offset), size)));
    return count_rest(&block);
}

enum { MAX_DIRECTORIES = 5, MAX_FIELDS = 64 };
enum { THUMBNAIL_AT = 0x201, THUMBNAIL_BYTES = 0x202 };
enum { EXIF_DIRECTORY = 0x8769, GPS_DIRECTORY = 0x8825, INTEROPERABILITY_DIRECTORY = 0xA005 };

struct exif {
    struct block block;
    bool (*take)(struct slice *s, size_t width, uint64_t *out);
    uint64_t directories[MAX_DIRECTORIES], thumbnail_at, thumbnail_bytes;
    size_t count;
};

static void add_directory(struct exif *exif, uint64_t offset)
{
    if (offset && exif->count < MAX_DIRECTORIES)
        exif->directories[exif->count++] = offset;
}

/* A count of fields; for each a tag, a type, a length and a value; then the next directory. */
static void read_directory(struct exif *exif, struct slice rest)
{
    enum { LABEL_BYTES = 8 };
    uint64_t count, tag, value;
    struct slice label;

    if (!exif->take(&rest, 2, &count) || count > MAX_FIELDS)
        return;
    while (count-- && slice_take(&rest, LABEL_BYTES, &label) && exif->take(&rest, 4, &value)) {
        discount(&exif->block, label);
        if (!exif->take(&label, 2, &tag))
            return;
        if (tag == EXIF_DIRECTORY || tag == GPS_DIRECTORY || tag == INTEROPERABILITY_DIRECTORY)
            add_directory(exif, value);
        exif->thumbnail_at = tag == THUMBNAIL_AT ? value : exif->thumbnail_at;
        exif->thumbnail_bytes = tag == THUMBNAIL_BYTES ? value : exif->thumbnail_bytes;
    }
    if (exif->take(&rest, 4, &value))
        add_directory(exif, value);
}

size_t metadata_of_exif(const struct subject *subject, struct slice tiff)
{
    struct exif exif = {.block.bytes = tiff,
                        .take = starts_with(tiff, "II") ? slice_take_le : slice_take_be};
    struct slice rest = slice_skip(tiff, 4);
    uint64_t first;

    if (tiff.len > SMALL_BYTES || !exif.take(&rest, 4, &first))
        return tiff.len;
    add_directory(&exif, first);
    for (size_t i = 0; i < exif.count; i++)
        read_directory(&exif, slice_skip(tiff, exif.directories[i]));
    struct slice thumbnail = slice_head(slice_skip(tiff, exif.thumbnail_at), exif.thumbnail_bytes);

    if (slice_starts_with(thumbnail, SLICE("\xff\xd8\xff"))) {
        discount(&exif.block, thumbnail);
        subject_not_shown(subject, NOT_SHOWN_THUMBNAIL);
    }
    return count_rest(&exif.block);
}

static bool count_text(void *count, struct slice text, struct error *err)
{
    (void)err;
    *(size_t *)count += slice_trim(text).len;
    return true;
}

static bool count_attributes(void *count, const struct xml_element *element, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < element->attribute_count; i++)
        *(size_t *)count += element->attributes[i].value.len;
    return true;
}

static bool count_instruction(void *count, struct slice target, struct slice data,
                              struct error *err)
{
    (void)target;
    return count_text(count, data, err);
}

size_t metadata_of_xmp(struct slice xml)
{
    enum { MAX_DEPTH = 32 };
    static const struct xml_handlers handlers = {.start = count_attributes,
                                                 .text = count_text,
                                                 .comment = count_text,
                                                 .instruction = count_instruction};
    struct error ignored;
    size_t count = 0;

    slice_strip_suffix(&xml, SLICE("\0"));
    return xml.len <= SMALL_BYTES && xml_read(xml, &handlers, &count, MAX_DEPTH, &ignored)
               ? count
               : xml.len;
}
