#include "server/http/attachment.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/crypto/encoding.h"
#include "server/http/header.h"

struct source {
    struct blob_reader *reader;
    struct range range;
};

static bool read_source(void *opaque, uint64_t position, size_t max, struct slice *out,
                        struct error *err)
{
    struct source *source = opaque;

    if (!blob_reader_at(source->reader, source->range.offset + position, out, err))
        return false;
    *out = slice_head(slice_head(*out, max), source->range.len - position);
    return true;
}

static void close_source(void *opaque)
{
    struct source *source = opaque;

    blob_reader_close(&source->reader);
    free(source);
}

/* Anything else is sent as bytes that a browser will not interpret. */
static const char *media_type(const char *name)
{
    static const char *const types[][2] = {
        {".csv", "text/csv; charset=utf-8"},
        {".html", "text/html; charset=utf-8"},
        {".json", "application/json"},
        {".pdf", "application/pdf"},
        {".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
    };

    for (size_t i = 0; i < COUNT(types); i++)
        if (slice_ends_with(slice_text(name), slice_text(types[i][0])))
            return types[i][1];
    return "application/octet-stream";
}

static bool add_disposition(struct response *response, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer value = buffer_new(4 * KIB);

    header_add_disposition(&value, slice_text(path));
    response_header(response, "Content-Disposition", "%s", buffer_text(&value));
    return buffer_ok(&value, err);
}

/* RFC 9530: the digest is of the whole file, in the reply to a range too. */
static bool add_digest(struct response *response, const char *name, struct error *err)
{
    AUTO_BUFFER struct buffer value = buffer_new(KIB);
    struct digest digest;

    if (!digest_parse(name, &digest))
        return fail(err, "a file's digest is malformed");
    base64_encode(slice_of(digest.bytes, DIGEST_BYTES), &value);
    response_header(response, "Repr-Digest", "sha-256=:%s:", buffer_text(&value));
    response_header(response, "ETag", "\"%s\"", name);
    return buffer_ok(&value, err);
}

static struct range asked_range(const struct exchange *exchange, const char *digest, uint64_t size)
{
    const char *condition = exchange_header(exchange, "If-Range");
    char tag[sizeof(struct digest_text) + 2];

    snprintf(tag, sizeof tag, "\"%s\"", digest);
    bool applies = !exchange->is_head && (!condition || strcmp(condition, tag) == 0);

    return range_select(slice_text(applies ? exchange_header(exchange, "Range") : NULL), size);
}

bool attachment_prepare(struct exchange *exchange, const char *name, const char *digest,
                        struct range *range, struct error *err)
{
    struct response *response = &exchange->response;
    struct source *source = calloc(1, sizeof *source);
    struct slice first;

    if (!source)
        return fail_memory(err);
    response->stream = (struct stream){source, read_source, close_source, 0};
    if (!blob_reader_open(exchange->gateway->store, digest, &source->reader, err))
        return false;
    uint64_t size = blob_reader_size(source->reader);

    *range = source->range = asked_range(exchange, digest, size);
    response->stream.size = range->len;
    response_header(response, "Accept-Ranges", "bytes");
    if (range->kind == RANGE_UNSATISFIABLE) {
        response->status = 416;
        response_header(response, "Content-Range", "bytes */%" PRIu64, size);
        return true;
    }
    response->status = range->kind == RANGE_PART ? 206 : 200;
    if (range->kind == RANGE_PART)
        response_header(response, "Content-Range", "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                        range->offset, range->offset + range->len - 1, size);
    response_header(response, "Content-Type", "%s", media_type(name));
    /* Damage in the first chunk gets a clean error. In a later one it cuts the connection. */
    return add_disposition(response, name, err) && add_digest(response, digest, err) &&
           blob_reader_at(source->reader, range->offset, &first, err);
}
