/* charset.h: text in a named encoding as UTF-8, through iconv. Nothing is guessed. */
#pragma once

#include "common/base/buffer.h"

/* The encoding that a byte order mark names, or NULL. The mark is taken off UTF-8, and left for
 * iconv to read in the others. */
const char *charset_of_mark(struct slice *bytes);

/* Appends what converts. False if `bytes` are not text in that encoding, or iconv lacks it. */
MUST_USE bool charset_convert(struct slice bytes, const char *encoding, struct buffer *out);
