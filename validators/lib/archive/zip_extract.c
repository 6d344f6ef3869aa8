#define ZLIB_CONST
#include <zlib.h>

#include "validators/lib/archive/zip.h"

enum { METHOD_STORED = 0, METHOD_DEFLATE = 8, PIECE_BYTES = 64 * KIB };

struct extraction {
    const struct zip_entry *entry;
    sink_fn *sink;
    void *context;
    uint64_t size, crc;
};

static bool deliver(struct extraction *x, struct slice bytes, struct error *err)
{
    if (bytes.len > x->entry->member.size - x->size)
        return refuse_member(x->entry->member.name, "is larger than its header says", err);
    x->size += bytes.len;
    x->crc = crc32_z(x->crc, bytes.ptr, bytes.len);
    return bytes.len == 0 || x->sink(x->context, bytes, err);
}

static bool copy_stored(struct extraction *x, struct error *err)
{
    for (struct slice rest = x->entry->packed; rest.len; rest = slice_skip(rest, PIECE_BYTES))
        if (!deliver(x, slice_head(rest, PIECE_BYTES), err))
            return false;
    return true;
}

static void end_inflate(z_stream *stream)
{
    inflateEnd(stream);
}

static int inflate_piece(z_stream *stream, struct slice packed, uint8_t piece[PIECE_BYTES])
{
    struct slice input = slice_head(slice_skip(packed, stream->total_in), GIB);

    stream->next_in = input.ptr;
    stream->avail_in = (uInt)input.len;
    stream->next_out = piece;
    stream->avail_out = PIECE_BYTES;
    return inflate(stream, Z_NO_FLUSH);
}

uint64_t zlib_measure(struct slice *bytes, uint64_t enough)
{
    AUTO(end_inflate) z_stream stream = {0};
    uint8_t piece[PIECE_BYTES];
    int status = inflateInit(&stream);

    if (status == Z_OK)
        status = inflateValidate(&stream, 0);
    while (status == Z_OK && stream.total_out <= enough)
        status = inflate_piece(&stream, *bytes, piece);
    *bytes = slice_skip(*bytes, stream.total_in);
    return stream.total_out;
}

static bool copy_deflated(struct extraction *x, struct error *err)
{
    AUTO(end_inflate) z_stream stream = {0};
    uint8_t piece[PIECE_BYTES];
    int status = inflateInit2(&stream, -MAX_WBITS);

    while (status == Z_OK) {
        status = inflate_piece(&stream, x->entry->packed, piece);
        if (!deliver(x, slice_of(piece, sizeof piece - stream.avail_out), err))
            return false;
    }
    if (status == Z_MEM_ERROR)
        return fail_memory(err);
    if (status != Z_STREAM_END)
        return refuse_member(x->entry->member.name, "has damaged compressed data", err);
    return stream.total_in == x->entry->packed.len ||
           refuse_member(x->entry->member.name, "has stray bytes after its compressed data", err);
}

bool zip_extract(const struct zip_entry *entry, sink_fn *sink, void *context, struct error *err)
{
    struct extraction x = {.entry = entry, .sink = sink, .context = context};
    struct slice name = entry->member.name;
    bool is_stored = entry->method == METHOD_STORED || entry->packed.len == 0;

    if (entry->is_encrypted)
        return refuse_member(name, "is encrypted", err);
    if (!is_stored && entry->method != METHOD_DEFLATE)
        return refuse_member(name, "uses a compression that not every tool reads. Use deflate",
                             err);
    if (!(is_stored ? copy_stored : copy_deflated)(&x, err))
        return false;
    if (x.size != entry->member.size)
        return refuse_member(name, "is smaller than its header says", err);
    return x.crc == entry->crc || refuse_member(name, "has a bad checksum", err);
}

static bool append(void *buffer, struct slice bytes, struct error *err)
{
    buffer_add(buffer, bytes);
    return buffer_ok(buffer, err);
}

bool zip_read(const struct zip_entry *entry, struct buffer *out, struct error *err)
{
    return zip_extract(entry, append, out, err);
}
