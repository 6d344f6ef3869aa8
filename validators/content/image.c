#include "validators/content/image.h"

#include <inttypes.h>

#include "validators/content/format.h"
#include "validators/content/words.h"

enum { ICC_HEADER_BYTES = 128, ICC_TAG_BYTES = 12, ICC_SMALL_BYTES = 8 * KIB };

/* Those without a reader are taken on their signature. */
static const struct image_kind {
    size_t offset;
    const char *signature;
    reader_fn *read;
} image_kinds[] = {
    {0, "\x89PNG", read_png}, {0, "\xff\xd8\xff", read_jpeg},
    {0, "<", read_svg},       {0, "\xef\xbb\xbf<", read_svg},
    {0, "GIF8", NULL},        {0, "BM", NULL},
    {0, "II*", NULL},         {0, "MM", NULL},
    {0, "II\xbc", NULL},      {8, "WEBP", NULL},
    {40, " EMF", NULL},       {0, "\xd7\xcd\xc6\x9a", NULL},
    {2, "\t", NULL},          {0, "VCLMTF", NULL},
};

/* Office rounds the length of some JPEG images up to a multiple of four. */
static struct slice without_padding(struct slice image)
{
    for (size_t padding = 1; padding < 4 && image.len % 4 == 0; padding++)
        if (slice_ends_with(slice_head(image, image.len - padding), SLICE("\xff\xd9")))
            return slice_head(image, image.len - padding);
    return image;
}

bool image_read(struct subject *image, struct error *err)
{
    for (const struct image_kind *k = image_kinds; k < image_kinds + COUNT(image_kinds); k++) {
        if (!slice_starts_with(slice_skip(image->bytes, k->offset), slice_text(k->signature)))
            continue;
        if (k->read == read_jpeg)
            image->bytes = without_padding(image->bytes);
        if (k->read)
            return k->read(image, err);
        image->account->has_pixels = true;
        subject_not_shown(image, NOT_SHOWN_IMAGES);
        subject_strings(image, image->bytes);
        return true;
    }
    return refuse(err, "it is not an image of a known type");
}

void image_judge_metadata(const struct subject *subject, uint64_t bytes)
{
    if (bytes > IMAGE_METADATA_BYTES)
        subject_feature(subject, FEATURE_HIDDEN_CONTENT,
                        "%" PRIu64 " bytes of an image's metadata, where %d are ordinary", bytes,
                        IMAGE_METADATA_BYTES);
}

/* After ICC.1, sections 7.3 and 10: a count of tags, each a name, an offset and a size. */
size_t icc_metadata(struct slice profile)
{
    struct slice table = slice_skip(profile, ICC_HEADER_BYTES), name;
    uint8_t rest[ICC_SMALL_BYTES];
    uint64_t count, offset, size;
    size_t bytes = 0;

    if (profile.len > sizeof rest || !slice_starts_with(slice_skip(profile, 36), SLICE("acsp")) ||
        !slice_take_be(&table, 4, &count) || count > table.len / ICC_TAG_BYTES)
        return profile.len;
    memcpy(rest, profile.ptr, profile.len);
    memset(rest, 0, ICC_HEADER_BYTES + 4);
    while (count-- && slice_take(&table, 4, &name) && slice_take_be(&table, 4, &offset) &&
           slice_take_be(&table, 4, &size)) {
        struct slice tag = slice_head(slice_skip(profile, offset), size);

        if (starts_with_any(tag, NAMES("curv", "para", "XYZ ", "sf32", "chrm", "meas", "view",
                                       "mft1", "mft2", "mAB ", "mBA ", "vcgt", "ndin", "mmod"))) {
            memset(rest + offset, 0, tag.len);
            memset(rest + profile.len - table.len - ICC_TAG_BYTES, 0, ICC_TAG_BYTES);
        }
    }
    /* Its names and notices are padded, and often in UTF-16. */
    for (size_t i = 0; i < profile.len; i++)
        bytes += rest[i] != 0;
    return bytes;
}
