/* Packing the large documents of each job, in the embedded database. PostgreSQL does so itself.
 *
 * A packed value is a zlib stream whose preset dictionary is sqlite/dictionary-1.txt: the words
 * that these documents share. That file is part of the stored format, and never changes. */
#define ZLIB_CONST
#include <zlib.h>

#include "common/base/embed.h"
#include "state/store/driver.h"

/* Small, since setting up costs more than packing does. */
enum { WINDOW_BITS = 14, MEMORY_LEVEL = 5 };

extern const struct embedded_file packing_files[];

static struct slice dictionary(void)
{
    return embedded_find(packing_files, "dictionary-1.txt")->bytes;
}

/* Gives zlib's last status. */
static int pump(z_stream *stream, int (*step)(z_stream *stream, int flush), struct buffer *out)
{
    uint8_t block[16 * KIB];
    int status;

    do {
        stream->next_out = block;
        stream->avail_out = sizeof block;
        status = step(stream, Z_FINISH);
        buffer_add(out, slice_of(block, sizeof block - stream->avail_out));
    } while ((status == Z_OK || status == Z_BUF_ERROR) && stream->avail_out == 0 && !out->failed);
    return status;
}

bool value_pack(struct slice text, struct buffer *out, struct error *err)
{
    AUTO(deflateEnd) z_stream stream = {.next_in = text.ptr, .avail_in = (uInt)text.len};
    struct slice words = dictionary();

    return (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
                         Z_DEFAULT_STRATEGY) == Z_OK &&
            deflateSetDictionary(&stream, words.ptr, (uInt)words.len) == Z_OK &&
            pump(&stream, deflate, out) == Z_STREAM_END && !out->failed) ||
           fail_memory(err);
}

bool value_unpack(struct slice packed, struct buffer *out, struct error *err)
{
    AUTO(inflateEnd) z_stream stream = {.next_in = packed.ptr, .avail_in = (uInt)packed.len};
    struct slice words = dictionary();

    return (inflateInit(&stream) == Z_OK && pump(&stream, inflate, out) == Z_NEED_DICT &&
            inflateSetDictionary(&stream, words.ptr, (uInt)words.len) == Z_OK &&
            pump(&stream, inflate, out) == Z_STREAM_END && !out->failed) ||
           fail(err, "the database holds a damaged document. Restore it from a backup");
}
