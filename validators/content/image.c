#include "validators/content/image.h"

#include "validators/content/format.h"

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
