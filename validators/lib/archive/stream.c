#include "validators/lib/archive/stream.h"

#define ZLIB_CONST
#include <archive.h>
#include <zlib.h>

#include "common/base/io.h"

enum { PIECE_BYTES = 64 * KIB, GZIP_WINDOW = 16 + MAX_WBITS };

typedef bool next_fn(struct stream *stream, struct slice *piece, struct error *err);

struct stream {
    int fd;
    struct slice unread;
    next_fn *next;
    z_stream gzip;
    bool is_between_gzips;
    struct archive *filter;
    struct error read_error;
    bool read_failed;
    uint8_t input[PIECE_BYTES], output[PIECE_BYTES];
};

void stream_free(struct stream **stream)
{
    if (*stream) {
        inflateEnd(&(*stream)->gzip);
        archive_read_free((*stream)->filter);
    }
    free(TAKE(*stream));
}

/* Leaves `unread` empty only at the end of the input. */
static bool refill(struct stream *stream, struct error *err)
{
    if (stream->unread.len || stream->fd < 0)
        return true;
    stream->unread.ptr = stream->input;
    return io_read(stream->fd, stream->input, sizeof stream->input, &stream->unread.len, err);
}

static bool next_plain(struct stream *stream, struct slice *piece, struct error *err)
{
    if (!refill(stream, err))
        return false;
    *piece = slice_head(stream->unread, PIECE_BYTES);
    stream->unread = slice_skip(stream->unread, piece->len);
    return true;
}

static bool inflate_some(struct stream *stream, struct slice *piece, struct error *err)
{
    z_stream *gzip = &stream->gzip;
    struct slice input = slice_head(stream->unread, PIECE_BYTES);

    gzip->next_in = input.ptr;
    gzip->avail_in = (uInt)input.len;
    gzip->next_out = stream->output;
    gzip->avail_out = sizeof stream->output;
    int status = inflate(gzip, Z_NO_FLUSH);

    stream->unread = slice_skip(stream->unread, input.len - gzip->avail_in);
    *piece = slice_of(stream->output, sizeof stream->output - gzip->avail_out);
    stream->is_between_gzips = status == Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(gzip);
    return status == Z_OK ||
           refuse(err, "its gzip data is cut short, has a bad checksum or ends in stray bytes");
}

/* zlib, because libarchive never checks a gzip's checksum. Zeros may pad the end, as bsdtar writes
 * it to a pipe. */
static bool next_gzip(struct stream *stream, struct slice *piece, struct error *err)
{
    for (*piece = SLICE(""); piece->len == 0;) {
        if (!refill(stream, err))
            return false;
        if (stream->is_between_gzips && stream->unread.len == 0)
            return true;
        if (stream->is_between_gzips && stream->unread.ptr[0] == 0)
            stream->unread = slice_skip(stream->unread, 1);
        else if (!inflate_some(stream, piece, err))
            return false;
    }
    return true;
}

static bool filter_failed(const struct stream *stream, struct error *err)
{
    if (!stream->read_failed)
        return refuse(err, "its compressed data is cut short, damaged or ends in stray bytes");
    *err = stream->read_error;
    return false;
}

static bool next_filtered(struct stream *stream, struct slice *piece, struct error *err)
{
    la_ssize_t len = archive_read_data(stream->filter, stream->output, sizeof stream->output);

    *piece = slice_of(stream->output, len > 0 ? (size_t)len : 0);
    return len >= 0 || filter_failed(stream, err);
}

static la_ssize_t feed_filter(struct archive *filter, void *context, const void **bytes)
{
    struct stream *stream = context;
    struct slice piece = {0};

    (void)filter;
    stream->read_failed = !next_plain(stream, &piece, &stream->read_error);
    *bytes = piece.ptr;
    return stream->read_failed ? -1 : (la_ssize_t)piece.len;
}

static bool open_filter(struct stream *stream, int (*support)(struct archive *), struct error *err)
{
    struct archive_entry *entry;

    stream->next = next_filtered;
    stream->filter = archive_read_new();
    /* Any other answer means that libarchive would run a program. */
    if (!stream->filter || support(stream->filter) != ARCHIVE_OK ||
        archive_read_support_format_raw(stream->filter) != ARCHIVE_OK)
        return fail(err, "libarchive was built without xz or zstd");
    if (archive_read_open(stream->filter, stream, NULL, feed_filter, NULL) != ARCHIVE_OK ||
        archive_read_next_header(stream->filter, &entry) != ARCHIVE_OK)
        return filter_failed(stream, err);
    return archive_filter_count(stream->filter) == 2 || refuse(err, "it is compressed twice");
}

#define GZIP_MARK SLICE("\x1f\x8b")
#define XZ_MARK SLICE("\xfd\x37zXZ\0")
#define ZSTD_MARK SLICE("\x28\xb5\x2f\xfd")

bool stream_is_compressed(struct slice head)
{
    return slice_starts_with(head, GZIP_MARK) || slice_starts_with(head, XZ_MARK) ||
           slice_starts_with(head, ZSTD_MARK);
}

bool stream_open(int fd, struct slice bytes, struct stream **out, struct error *err)
{
    struct stream *stream = *out = calloc(1, sizeof *stream);

    if (!stream)
        return fail_memory(err);
    stream->fd = fd;
    stream->unread = bytes;
    stream->next = next_plain;
    if (!refill(stream, err))
        return false;
    if (slice_starts_with(stream->unread, XZ_MARK))
        return open_filter(stream, archive_read_support_filter_xz, err);
    if (slice_starts_with(stream->unread, ZSTD_MARK))
        return open_filter(stream, archive_read_support_filter_zstd, err);
    if (!slice_starts_with(stream->unread, GZIP_MARK))
        return true;
    stream->next = next_gzip;
    return inflateInit2(&stream->gzip, GZIP_WINDOW) == Z_OK || fail_memory(err);
}

bool stream_next(struct stream *stream, struct slice *piece, struct error *err)
{
    return stream->next(stream, piece, err);
}
