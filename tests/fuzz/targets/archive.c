/* Zip and tar structure. No accepted name escapes, a member is as long as it said, and nothing is
 * unpacked past the allowance. */
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/fuzz.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/archive/zip.h"

static const struct limits limits = {.archive_bytes = MIB, .archive_members = 20};

static bool count_bytes(void *total, struct slice bytes, struct error *err)
{
    (void)err;
    *(uint64_t *)total += bytes.len;
    HOLDS(*(uint64_t *)total <= limits.archive_bytes);
    return true;
}

static void check_name(const struct member *member)
{
    struct slice rest = member->name, step;

    for (size_t i = 0; i < rest.len; i++)
        HOLDS(rest.ptr[i] >= ' ' && rest.ptr[i] != '\\');
    for (bool more = rest.len || !member->is_folder; more;) {
        more = slice_split(&rest, '/', &step);
        HOLDS(step.len && !slice_is(step, ".") && !slice_is(step, ".."));
    }
}

static bool unpack_zip(struct slice bytes, struct error *err)
{
    struct allowance allowance = allowance_new(&limits);
    AUTO_ZIP struct zip zip = {0};
    uint64_t total = 0;

    if (!zip_open(bytes, &allowance, &zip, err))
        return false;
    for (const struct zip_entry *entry = zip.entries; entry != zip.entries + zip.count; entry++) {
        uint64_t before = total;

        check_name(&entry->member);
        if (entry->member.is_folder || entry->is_encrypted)
            continue;
        HOLDS(zip_find(&zip, entry->member.name) == entry);
        if (!zip_extract(entry, count_bytes, &total, err))
            return false;
        HOLDS(total - before == entry->member.size);
    }
    return true;
}

static bool unpack_tar(struct slice bytes, struct error *err)
{
    struct allowance allowance = allowance_new(&limits);
    AUTO_TAR struct tar *tar = NULL;
    const struct member *member;

    if (!tar_open_bytes(bytes, &allowance, &tar, err))
        return false;
    for (uint64_t total = 0; tar_next(tar, &member, err);) {
        uint64_t before = total;

        if (!member)
            return true;
        check_name(member);
        if (!tar_extract(tar, count_bytes, &total, err))
            return false;
        HOLDS(total - before == member->size);
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer tar = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);
    struct error err;

    SUCCEEDS(tar_prepare(&err), err);
    if (zip_is_within(input) || slice_starts_with(input, SLICE("PK"))) {
        SUCCEEDS(unpack_zip(input, &err) || error_is_refusal(&err), err);
    } else {
        forge_mend(input, &tar);
        SUCCEEDS(unpack_tar(buffer_slice(&tar), &err) || error_is_refusal(&err), err);
    }
    return 0;
}
