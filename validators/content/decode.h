/* decode.h: a text file's bytes as UTF-8 that is safe to print.
 *
 * Control characters can drive a terminal, and bidirectional overrides make text read differently
 * from what it is, so both refuse the file. */
#pragma once

#include "common/base/buffer.h"

/* A byte order mark names the encoding, or else a web page's or an XML file's own declaration;
 * otherwise it is UTF-8. `type` is the format's. `*text` has no mark, and borrows from `bytes` or
 * `storage`, which starts zeroed. */
MUST_USE bool decode_unscreened(struct slice bytes, const char *type, struct buffer *storage,
                                struct slice *text, struct error *err);

/* Refuses `text` for an unsafe character from `start` up to `end`. */
MUST_USE bool screen_text(struct slice text, size_t start, size_t end, struct error *err);

/* Both, for all of a file that declares nothing. */
MUST_USE bool decode_text(struct slice bytes, struct buffer *storage, struct slice *text,
                          struct error *err);

/* The same for formats that must be UTF-8. */
MUST_USE bool decode_utf8(struct slice bytes, struct slice *text, struct error *err);

/* Why this well-formed text is unsafe, or NULL. Sets `*position` to the first such character. */
const char *text_problem(struct slice text, size_t *position);
