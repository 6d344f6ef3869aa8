/* key.h: some cells of a row as one string of bytes. Equal bytes mean equal tuples, so ("a,b", "c")
 * and ("a", "b,c") stay apart, as do a missing cell and an empty one. */
#pragma once

#include "base/buffer.h"
#include "policy/schema.h"

#define KEY_BUFFER_BYTES GIB

/* Appends the `columns` of `row`. */
void key_encode(const struct cell *row, struct columns columns, struct buffer *out);

/* Takes the next cell of a key that key_encode wrote. Its text borrows from the key. */
struct cell key_take(struct slice *key, bool is_last);

/* Sets the `columns` of `row`. */
void key_decode(struct slice key, struct columns columns, struct cell *row);
