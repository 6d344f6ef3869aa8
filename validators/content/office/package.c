#include "validators/content/office/package.h"

#include "validators/content/format.h"
#include "validators/content/sniff.h"
#include "validators/content/words.h"

/* Office programs go by an image's bytes and not its name. Those without a reader are taken on
 * their signature. */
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

bool package_open(const struct subject *subject, struct zip *out, struct error *err)
{
    struct allowance *shared = &subject->survey->allowance;
    struct allowance own = *shared;

    own.members = 0;
    if (!zip_open(subject->bytes, &own, out, err))
        return false;
    shared->bytes = own.bytes;
    subject_strings(subject, out->comment);
    for (const struct zip_entry *part = out->entries; part < out->entries + out->count; part++) {
        subject_strings(subject, part->comment);
        if (part->member.is_folder && !zip_extract(part, sink_discard, NULL, err))
            return false;
    }
    return true;
}

bool package_read_xml(const struct subject *subject, const struct zip_entry *part,
                      const struct xml_handlers *handlers, void *context, struct error *err)
{
    AUTO_XML struct xml_reader *reader = NULL;

    if (!xml_open(handlers, context, subject->survey->limits->nesting, &reader, err))
        return false;
    /* Some programs leave a part empty. */
    if (zip_extract(part, xml_feed, reader, err) &&
        (part->member.size == 0 || xml_finish(reader, err)))
        return true;
    return error_is_refusal(err) && fail_within(err, "%.*s", EXCERPT(part->member.name));
}

/* Office rounds the length of some JPEG images up to a multiple of four. */
static struct slice without_padding(struct slice image)
{
    for (size_t padding = 1; padding < 4 && image.len % 4 == 0; padding++)
        if (slice_ends_with(slice_head(image, image.len - padding), SLICE("\xff\xd9")))
            return slice_head(image, image.len - padding);
    return image;
}

static bool read_image(struct subject *image, struct error *err)
{
    for (const struct image_kind *k = image_kinds; k < image_kinds + COUNT(image_kinds); k++) {
        if (!slice_starts_with(slice_skip(image->bytes, k->offset), slice_text(k->signature)))
            continue;
        if (k->read == read_jpeg)
            image->bytes = without_padding(image->bytes);
        if (k->read)
            return k->read(image, err);
        image->account->has_pixels = true;
        subject_strings(image, image->bytes);
        return true;
    }
    return refuse(err, "it is not an image of a known type");
}

/* Refuses a part that is not what its role says. */
static bool read_in_role(struct subject *part, enum role role, struct error *err)
{
    const char *forbidden = sniff_forbidden(part->bytes);

    if (role == ROLE_UNKNOWN)
        return refuse(err, "an unknown part");
    if (forbidden)
        return refuse(err, "it is %s", forbidden);
    if (zip_is_within(part->bytes))
        return refuse(err, "it holds a zip file");
    if (role == ROLE_IMAGE)
        return read_image(part, err);
    /* Office might reach it by a spelling of its name that was not resolved here. */
    if (starts_with(
            slice_skip(part->bytes, leading(part->bytes, SPACES "\xef\xbb\xbf\xff\xfe").len),
            "<") ||
        slice_find(slice_head(part->bytes, 4), SLICE("\0<")) != SLICE_NOWHERE)
        return refuse(err, "it is XML where binary data belongs");
    subject_strings(part, part->bytes);
    return true;
}

bool package_read_binary(const struct subject *subject, struct zip_entry *part, enum role role,
                         struct error *err)
{
    AUTO_INNER struct inner inner = {0};

    if (!inner_unpack(subject, part->member.name, extract_zip_entry, part, &inner, err))
        return false;
    if (role != ROLE_ACTIVE && role != ROLE_EMBEDDED) {
        if (read_in_role(&inner.subject, role, err))
            return true;
        if (err->kind != ERROR_BAD_INPUT)
            return false;
        subject_feature(&inner.subject, FEATURE_EMBEDDED_OBJECT, "%s", err->text);
    }
    inner.subject.is_embedded = true;
    return subject_inspect(&inner.subject, err);
}

bool target_is_remote(struct slice target)
{
    target = slice_trim(target);
    struct slice rest = slice_skip(target, leading(target, LETTERS DIGITS "+-.").len);

    return starts_with(rest, ":") || leading(target, "/\\").len > 1;
}

bool is_true(struct slice value)
{
    return is_any(slice_trim(value), NAMES("1", "true", "on"));
}
