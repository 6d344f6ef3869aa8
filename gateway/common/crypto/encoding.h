/* encoding.h: bytes as hex, as base64, and percent-encoded. */
#pragma once

#include "common/base/buffer.h"

/* `out` has room for twice the bytes, and a NUL. */
void hex_encode(struct slice bytes, char *out);
/* Exactly `len` bytes, from lower-case digits. */
MUST_USE bool hex_decode(struct slice hex, uint8_t *out, size_t len);

/* The standard alphabet, padded. */
void base64_encode(struct slice bytes, struct buffer *out);
/* Refuses any spelling but the one that base64_encode gives. */
MUST_USE bool base64_decode(struct slice text, struct buffer *out);

/* Encodes every byte but letters, digits, "-._~" and those in `kept`. */
void percent_encode(struct buffer *out, struct slice text, const char *kept);
