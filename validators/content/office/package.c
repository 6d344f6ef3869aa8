#include "validators/content/office/package.h"

#include "validators/content/image.h"
#include "validators/content/sniff.h"
#include "validators/content/words.h"

bool package_open(const struct subject *subject, struct zip *out, struct error *err)
{
    struct allowance *shared = &subject->survey->allowance;
    struct allowance own = *shared;

    own.members = 0;
    if (!zip_open(subject->bytes, &own, out, err))
        return false;
    shared->bytes = own.bytes;
    subject_not_shown(subject, NOT_SHOWN_LAYOUT);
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
        return image_read(part, err);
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
