/* key.h: some cells of a row as one string of bytes. Equal bytes mean equal tuples, so ("a,b", "c")
 * and ("a", "b,c") stay apart, as do a missing cell and an empty one. */
#pragma once

#include "common/base/buffer.h"
#include "common/policy/schema.h"

#define KEY_BUFFER_BYTES GIB

/* Appends the `columns` of `row`. */
void key_encode(const struct cell *row, struct columns columns, struct buffer *out);

/* Text that cannot be taken for the start of any other cell. It ends a key just as it is. */
static inline bool key_is_bare(struct slice text)
{
    return text.len && text.ptr[0] > CELL_TEXT;
}

/* The same bytes as key_encode gives. The usual key, one cell of text, is borrowed from the row;
 * any other replaces the contents of `scratch`. */
MUST_USE static inline bool key_of(const struct cell *row, struct columns columns,
                                   struct buffer *scratch, struct slice *out, struct error *err)
{
    if (columns.count == 1 && row[columns.at[0]].kind == CELL_TEXT &&
        key_is_bare(row[columns.at[0]].text)) {
        *out = row[columns.at[0]].text;
        return true;
    }
    scratch->len = 0;
    key_encode(row, columns, scratch);
    *out = scratch->len ? slice_of(scratch->ptr, scratch->len) : SLICE("");
    return !scratch->failed || buffer_ok(scratch, err);
}

/* Takes the next cell of a key that key_encode wrote. Its text borrows from the key. */
struct cell key_take(struct slice *key, bool is_last);

/* Sets the `columns` of `row`. */
void key_decode(struct slice key, struct columns columns, struct cell *row);
