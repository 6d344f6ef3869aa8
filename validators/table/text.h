/* text.h: part of an untrusted file, read in blocks as well-formed UTF-8 with no NUL. */
#pragma once

#include <iconv.h>

#include "common/base/error.h"
#include "validators/table/record.h"

enum encoding {
    ENCODING_UTF8,
    ENCODING_UTF16LE,
    ENCODING_UTF16BE,
    ENCODING_UTF32LE,
    ENCODING_UTF32BE,
    ENCODING_WINDOWS_1252,
    ENCODING_COUNT = 14, /* the rest are never inferred: a policy names them */
};

extern const char *const encoding_names[]; /* ends with NULL */

/* Whatever the case and punctuation of `name`. */
MUST_USE bool encoding_find(const char *name, enum encoding *out);

/* iconv loads each converter from a file, so they are all opened before the worker locks down.
 * One that the host lacks is NULL. */
struct decoders {
    iconv_t from[ENCODING_COUNT];
};

void decoders_open(struct decoders *out);

/* A position in a file. Copy it to read the same text again. */
struct text {
    int fd; /* borrowed */
    uint64_t offset, end;
    iconv_t decoder; /* NULL for UTF-8 */
};

/* The same as utf8_valid_prefix, but as fast outside ASCII as within it. */
size_t text_valid_prefix(struct slice bytes);

enum { TEXT_BLOCK_BYTES = 64 * KIB };

/* Fills `block`, which has room for TEXT_BLOCK_BYTES, with whole characters. `*len` is 0 at the
 * end. `*flaw` says what stands straight after those bytes, if the text cannot go on. */
MUST_USE bool text_next(struct text *text, uint8_t *block, size_t *len, enum flaw_kind *flaw,
                        struct error *err);
