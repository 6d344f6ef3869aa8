/* compound.h: one stream of an untrusted compound file (MS-CFB), the container of Excel 97. */
#pragma once

#include "common/base/buffer.h"

#define COMPOUND_MARK "\xD0\xCF\x11\xE0"

/* Appends the stream of that name in the root storage, and says whether there is one. A damaged
 * file fails with ERROR_BAD_INPUT. */
MUST_USE bool compound_read(struct slice file, const char *name, struct buffer *out, bool *found,
                            struct error *err);
