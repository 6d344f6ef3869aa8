#include "validators/collect/archive.h"

#include "common/wire/pack.h"
#include "validators/collect/walk.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/archive/zip.h"

typedef bool unpack_fn(const struct request *request, struct allowance *allowance,
                       struct walk *walk, struct error *err);

static bool to_stream(void *context, struct slice bytes, struct error *err)
{
    struct walk *walk = context;

    writer_add(&walk->stream, bytes);
    return !walk->stream.failure || writer_flush(&walk->stream, err);
}

static bool unpack_tar(const struct request *request, struct allowance *allowance,
                       struct walk *walk, struct error *err)
{
    AUTO_TAR struct tar *tar = NULL;
    const struct member *member;
    int fd;

    if (!request_file(request, "archive", &fd, err) || !tar_open_stream(fd, allowance, &tar, err))
        return false;
    while (tar_next(tar, &member, err)) {
        if (!member)
            return true;
        if (member->is_folder)
            continue;
        pack_add_header(&walk->stream, member->name, member->size);
        if (!tar_extract(tar, to_stream, walk, err))
            return false;
    }
    return false;
}

static bool unpack_zip(const struct request *request, struct allowance *allowance,
                       struct walk *walk, struct error *err)
{
    AUTO_ZIP struct zip zip = {0};
    struct slice bytes;

    if (!request_map(request, "archive", &bytes, err) || !zip_open(bytes, allowance, &zip, err))
        return false;
    for (const struct zip_entry *entry = zip.entries; entry < zip.entries + zip.count; entry++) {
        if (entry->is_encrypted)
            return refuse_member(entry->member.name, "is encrypted. Use no password", err);
        if (entry->member.is_folder)
            continue;
        pack_add_header(&walk->stream, entry->member.name, entry->member.size);
        if (!zip_extract(entry, to_stream, walk, err))
            return false;
    }
    return true;
}

/* The gateway counts the files. Members include folders, of which each file may need its own. */
static bool collect(unpack_fn *unpack, const struct request *request, struct reply *reply,
                    struct error *err)
{
    const struct limits *limits = &request->limits;
    struct allowance allowance = {
        .max_bytes = limits->snapshot_bytes,
        .max_members = limits->snapshot_files * (limits->snapshot_depth + 1) + 1,
        .bytes_key = "snapshotBytes",
        .members_key = "snapshotFiles, with their folders",
    };
    struct walk walk;

    if (!walk_begin(request, reply, &walk, err))
        return false;
    if (!unpack(request, &allowance, &walk, err)) {
        if (!error_is_refusal(err))
            return false;
        error_prefix(err, "the archive is refused");
        walk_refuse(&walk, err->text);
    }
    return walk_end(&walk, "lazaret " LAZARET_VERSION, err);
}

bool collect_tar(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    (void)state;
    return collect(unpack_tar, request, reply, err);
}

bool collect_zip(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    (void)state;
    return collect(unpack_zip, request, reply, err);
}

bool collect_archive(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    struct slice bytes;

    (void)state;
    if (!request_map(request, "archive", &bytes, err))
        return false;
    bool is_zip =
        slice_starts_with(bytes, SLICE("PK\3\4")) || slice_starts_with(bytes, SLICE("PK\5\6"));

    return collect(is_zip ? unpack_zip : unpack_tar, request, reply, err);
}
