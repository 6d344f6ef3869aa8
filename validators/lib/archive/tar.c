#include "validators/lib/archive/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "validators/lib/archive/stream.h"

enum {
    BLOCK_BYTES = 512,
    END_MARKER_BYTES = 2 * BLOCK_BYTES,
    /* What may be read beyond the members' own bytes: headers, and the padding at the end. */
    OVERHEAD_PER_MEMBER = 8 * KIB,
    OVERHEAD = 16 * MIB,
};

struct tar {
    struct stream *stream;
    struct archive *reader;
    struct allowance *allowance;
    struct member_names names;
    struct member member;
    bool needs_end_marker;
    /* Positions in the decompressed stream. */
    uint64_t read, readable, end_of_nonzero, next_header;
    struct error stream_error;
    bool stream_failed;
};

bool tar_prepare(struct error *err)
{
    return setlocale(LC_CTYPE, "C.UTF-8") || fail(err, "the locale C.UTF-8 is not installed");
}

void tar_free(struct tar **tar)
{
    if (*tar) {
        archive_read_free((*tar)->reader);
        stream_free(&(*tar)->stream);
        member_names_free(&(*tar)->names);
    }
    free(TAKE(*tar));
}

static bool pull(struct tar *tar, struct slice *piece, struct error *err)
{
    if (!stream_next(tar->stream, piece, err))
        return false;
    size_t len = piece->len;

    while (len && piece->ptr[len - 1] == 0)
        len--;
    if (len)
        tar->end_of_nonzero = tar->read + len;
    tar->read += piece->len;
    return tar->read <= tar->readable ||
           fail_as(err, ERROR_TOO_LARGE, "it has over 16MiB of headers or padding");
}

static la_ssize_t feed_reader(struct archive *reader, void *context, const void **bytes)
{
    struct tar *tar = context;
    struct slice piece = {0};

    (void)reader;
    tar->stream_failed = tar->stream_failed || !pull(tar, &piece, &tar->stream_error);
    *bytes = piece.ptr;
    return tar->stream_failed ? -1 : (la_ssize_t)piece.len;
}

static bool reader_failed(const struct tar *tar, struct error *err)
{
    const char *reason = archive_error_string(tar->reader);

    if (!tar->stream_failed)
        return refuse(err, "it is cut short, damaged or not a tar file (%s)",
                      reason ? reason : "no reason given");
    *err = tar->stream_error;
    return false;
}

static bool tar_open(int fd, struct slice bytes, struct allowance *allowance, struct tar **out,
                     struct error *err)
{
    struct tar *tar = *out = calloc(1, sizeof *tar);

    if (!tar || !(tar->reader = archive_read_new()) ||
        archive_read_support_format_tar(tar->reader) != ARCHIVE_OK)
        return fail_memory(err);
    tar->allowance = allowance;
    tar->needs_end_marker = fd >= 0;
    tar->readable = OVERHEAD;
    return stream_open(fd, bytes, &tar->stream, err) &&
           (archive_read_open(tar->reader, tar, NULL, feed_reader, NULL) == ARCHIVE_OK ||
            reader_failed(tar, err));
}

bool tar_open_bytes(struct slice bytes, struct allowance *allowance, struct tar **out,
                    struct error *err)
{
    return tar_open(-1, bytes, allowance, out, err);
}

bool tar_open_stream(int fd, struct allowance *allowance, struct tar **out, struct error *err)
{
    return tar_open(fd, SLICE(""), allowance, out, err);
}

static bool finish(struct tar *tar, struct error *err)
{
    struct slice piece;

    if (tar->stream_failed)
        return reader_failed(tar, err);
    do {
        if (!pull(tar, &piece, err))
            return false;
    } while (piece.len);
    if (tar->end_of_nonzero > tar->next_header)
        return refuse(err, "it has stray bytes after its last member");
    if (tar->needs_end_marker && tar->read < tar->next_header + END_MARKER_BYTES)
        return refuse(err, "it has no end marker, so it may have been cut short");
    return true;
}

/* NULL for a plain file or folder. */
static const char *type_problem(struct archive_entry *entry)
{
    mode_t type = archive_entry_filetype(entry);

    if (type == AE_IFLNK || archive_entry_hardlink(entry))
        return "is a link. Store the file itself";
    if (type != AE_IFREG && type != AE_IFDIR)
        return "is not a plain file or folder";
    if (archive_entry_sparse_count(entry) > 0)
        return "is a sparse file. Store it whole";
    if (type == AE_IFDIR && archive_entry_size(entry) != 0)
        return "is a folder that holds data";
    return archive_entry_size(entry) < 0 ? "has a negative size" : NULL;
}

static bool admit(struct tar *tar, struct archive_entry *entry, struct error *err)
{
    struct slice name = slice_text(archive_entry_pathname(entry));
    const char *problem = type_problem(entry);
    uint64_t size = (uint64_t)archive_entry_size(entry);

    if (problem)
        return refuse_member(name, problem, err);
    tar->member =
        (struct member){.size = size, .is_folder = archive_entry_filetype(entry) == AE_IFDIR};
    if (!allowance_spend(tar->allowance, 1, size, err))
        return false;
    tar->readable += size + OVERHEAD_PER_MEMBER;
    tar->next_header = (uint64_t)archive_filter_bytes(tar->reader, 0) +
                       (size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    return member_name(&tar->names, name, &tar->member, err);
}

bool tar_next(struct tar *tar, const struct member **member, struct error *err)
{
    struct archive_entry *entry;
    int status = archive_read_next_header(tar->reader, &entry);

    *member = NULL;
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF)
        return reader_failed(tar, err);
    if ((uint64_t)archive_read_header_position(tar->reader) != tar->next_header)
        return refuse(err, "it has stray bytes between two members");
    if (status == ARCHIVE_EOF)
        return finish(tar, err);
    *member = &tar->member;
    return admit(tar, entry, err);
}

bool tar_extract(struct tar *tar, sink_fn *sink, void *context, struct error *err)
{
    uint64_t delivered = 0;
    const void *bytes;
    size_t len;
    la_int64_t offset;
    int status;

    while ((status = archive_read_data_block(tar->reader, &bytes, &len, &offset)) == ARCHIVE_OK) {
        if ((uint64_t)offset != delivered || len > tar->member.size - delivered)
            break;
        delivered += len;
        if (len && !sink(context, slice_of(bytes, len), err))
            return false;
    }
    return (status == ARCHIVE_EOF && delivered == tar->member.size) || reader_failed(tar, err);
}
