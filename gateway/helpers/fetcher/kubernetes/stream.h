/* stream.h: what the API server sends for a command in a pod: WebSocket messages (RFC 6455), each
 * starting with the number of its channel (the protocol v4.channel.k8s.io).
 *
 * The bytes are not trusted, and may come in pieces of any size. */
#pragma once

#include "common/base/buffer.h"

struct stream {
    bool (*sink)(void *context, struct slice bytes, struct error *err); /* of stdout */
    void *context;
    struct buffer head;   /* of the next frame */
    struct buffer status; /* the channel that says how the command ended */
    uint64_t left;        /* of this frame's payload */
    int channel;          /* of this message; -1 before its first byte */
    bool is_control, is_closed;
};

#define AUTO_STREAM AUTO(stream_free)
struct stream stream_new(bool (*sink)(void *, struct slice, struct error *), void *context);
void stream_free(struct stream *stream);

/* `stream` is a struct stream. It is untyped so that this can be a sink. */
MUST_USE bool stream_add(void *stream, struct slice bytes, struct error *err);
/* True if no frame was cut short, and the command is said to have succeeded. */
MUST_USE bool stream_finish(const struct stream *stream, struct error *err);
