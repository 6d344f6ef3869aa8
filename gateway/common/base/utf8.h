/* utf8.h: strict UTF-8, and making any bytes safe to show. */
#pragma once

#include "common/base/buffer.h"

/* Takes one code point. False, with nothing taken, at the end or at a malformed sequence. */
MUST_USE bool utf8_take(struct slice *s, uint32_t *code);

/* The length of the longest well-formed prefix. */
size_t utf8_valid_prefix(struct slice s);
bool utf8_valid(struct slice s);

/* At most `len` bytes of well-formed `s`, cut between characters. */
struct slice utf8_head(struct slice s, size_t len);

void utf8_add(struct buffer *out, uint32_t code);

/* C0 and C1 controls, and DEL. */
bool unicode_is_control(uint32_t code);
/* Embeddings, overrides and isolates: they reorder the text around them. */
bool unicode_is_bidi_control(uint32_t code);

/* Well-formed, with no control or bidirectional character: it cannot steer a terminal. */
bool utf8_is_plain_line(struct slice s);

/* Appends `s` as one harmless line: a malformed byte becomes \xNN, and a control or bidirectional
 * character \uNNNN. */
void utf8_add_visible(struct buffer *out, struct slice s);
