/* stream.h: the bytes of a file, with at most one layer of gzip, xz or zstd taken off.
 *
 * A stream ends well only if its checksums hold and nothing follows. */
#pragma once

#include "validators/lib/archive/member.h"

struct stream;

#define AUTO_STREAM AUTO(stream_free)
void stream_free(struct stream **stream);

bool stream_is_compressed(struct slice head);

/* Reads `fd`, or `bytes` if that is negative. `*out` needs stream_free whatever the result. */
MUST_USE bool stream_open(int fd, struct slice bytes, struct stream **out, struct error *err);

/* The next piece, borrowed until the next call. It is empty at the end. */
MUST_USE bool stream_next(struct stream *stream, struct slice *piece, struct error *err);
