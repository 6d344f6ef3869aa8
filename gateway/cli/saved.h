/* saved.h: reading a text file that someone saved.
 *
 * A shell or an editor may have added a byte order mark or carriage returns, or saved the file as
 * UTF-16. None of that changes a token, or what was signed. */
#pragma once

#include "common/base/buffer.h"

/* Appends the text without any of those. */
void saved_text_decode(struct slice bytes, struct buffer *out);

/* The same for a file, which must fit the buffer's cap as it was saved. */
MUST_USE bool saved_text_read(const char *path, struct buffer *out, struct error *err);
