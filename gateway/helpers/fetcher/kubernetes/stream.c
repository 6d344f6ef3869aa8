#include "helpers/fetcher/kubernetes/stream.h"

#include "helpers/fetcher/complaint.h"

enum { FRAME_CONTINUATION = 0, FRAME_BINARY = 2, FRAME_CLOSE = 8, FRAME_PING, FRAME_PONG };
enum { FINAL_BIT = 0x80, MASK_BIT = 0x80, LENGTH_IN_2 = 126, LENGTH_IN_8 = 127 };
enum { CHANNEL_STDOUT = 1, CHANNEL_STATUS = 3 };
enum { HEAD_MAX_BYTES = 10, STATUS_MAX_BYTES = 64 * KIB };

struct stream stream_new(bool (*sink)(void *, struct slice, struct error *), void *context)
{
    return (struct stream){sink, context, buffer_new(HEAD_MAX_BYTES), buffer_new(STATUS_MAX_BYTES),
                           .channel = -1};
}

void stream_free(struct stream *stream)
{
    buffer_free(&stream->head);
    buffer_free(&stream->status);
}

/* Does nothing until the head is whole. A server masks nothing, and no extension was offered. */
static bool start_frame(struct stream *stream, struct error *err)
{
    struct slice head = buffer_slice(&stream->head);
    uint64_t first, length;

    if (!slice_take_be(&head, 1, &first) || !slice_take_be(&head, 1, &length))
        return buffer_ok(&stream->head, err);
    uint64_t kind = first & ~(uint64_t)FINAL_BIT;

    stream->is_control = kind >= FRAME_CLOSE && kind <= FRAME_PONG;
    if (length & MASK_BIT ||
        !(stream->is_control || kind == FRAME_BINARY || kind == FRAME_CONTINUATION))
        return fail(err, "it sent a malformed WebSocket frame");
    if (length >= LENGTH_IN_2 && !slice_take_be(&head, length == LENGTH_IN_8 ? 8 : 2, &length))
        return true;
    if (kind == FRAME_BINARY)
        stream->channel = -1;
    stream->is_closed = kind == FRAME_CLOSE;
    stream->left = stream->is_closed ? 0 : length;
    buffer_clear(&stream->head);
    return true;
}

static bool deliver(struct stream *stream, struct slice payload, struct error *err)
{
    uint64_t channel;

    if (stream->channel < 0 && slice_take_be(&payload, 1, &channel))
        stream->channel = (int)channel;
    if (stream->channel == CHANNEL_STDOUT)
        return stream->sink(stream->context, payload, err);
    if (stream->channel == CHANNEL_STATUS)
        buffer_add(&stream->status, payload);
    return buffer_ok(&stream->status, err);
}

bool stream_add(void *stream, struct slice bytes, struct error *err)
{
    struct stream *self = stream;

    while (bytes.len && !self->is_closed) {
        struct slice part = slice_head(bytes, self->left ? self->left : 1);

        bytes = slice_skip(bytes, part.len);
        if (self->left) {
            self->left -= part.len;
            if (!self->is_control && !deliver(self, part, err))
                return false;
            continue;
        }
        buffer_add(&self->head, part);
        if (!start_frame(self, err))
            return false;
    }
    return true;
}

bool stream_finish(const struct stream *stream, struct error *err)
{
    struct slice text = buffer_slice(&stream->status);
    AUTO_JSON json_t *status = NULL;

    if (stream->left || stream->head.len || !json_parse(text, &status, err))
        return fail(err, "the cluster cut a command's output short");
    return json_text_is(json_object_get(status, "status"), "Success") ||
           fail(err, "a command in the pod failed%s", complaint_in(text).text);
}
