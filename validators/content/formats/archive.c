/* Zip and tar: each member is unpacked, then inspected as a file of its own. */
#include "common/base/utf8.h"
#include "validators/content/format.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/archive/zip.h"

static bool read_member(const struct subject *archive, const struct member *member,
                        extract_fn *extract, void *source, struct error *err)
{
    AUTO_INNER struct inner inner = {0};

    if (!utf8_valid(member->name))
        return refuse_member(member->name, "has a name that is not UTF-8, so it cannot be searched",
                             err);
    subject_aside(archive, member->name);
    if (member->is_folder)
        return extract(source, sink_discard, NULL, err);
    return inner_unpack(archive, member->name, extract, source, &inner, err) &&
           subject_inspect(&inner.subject, err);
}

/* Nothing else is read, as with any file that needs a password. */
static bool is_locked(const struct subject *subject, const struct zip *zip)
{
    for (size_t i = 0; i < zip->count; i++) {
        if (!zip->entries[i].is_encrypted)
            continue;
        subject_feature(subject, FEATURE_ENCRYPTED, "member %.*s, which no policy can allow",
                        EXCERPT(zip->entries[i].member.name));
        subject->account->has_locked_member |= !subject->is_embedded;
        return true;
    }
    return false;
}

bool read_zip(const struct subject *subject, struct error *err)
{
    AUTO_ZIP struct zip zip = {0};

    if (!zip_open(subject->bytes, &subject->survey->allowance, &zip, err))
        return false;
    if (is_locked(subject, &zip))
        return true;
    subject_strings(subject, zip.comment);
    for (struct zip_entry *entry = zip.entries; entry < zip.entries + zip.count; entry++) {
        subject_strings(subject, entry->comment);
        if (!read_member(subject, &entry->member, extract_zip_entry, entry, err))
            return false;
    }
    return true;
}

static bool extract_tar_member(void *tar, sink_fn *sink, void *context, struct error *err)
{
    return tar_extract(tar, sink, context, err);
}

bool read_tar(const struct subject *subject, struct error *err)
{
    AUTO_TAR struct tar *tar = NULL;
    const struct member *member;

    if (!tar_open_bytes(subject->bytes, &subject->survey->allowance, &tar, err))
        return false;
    while (tar_next(tar, &member, err)) {
        if (!member)
            return true;
        if (!read_member(subject, member, extract_tar_member, tar, err))
            return false;
    }
    return false;
}
