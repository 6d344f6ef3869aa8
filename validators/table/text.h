/* text.h: part of an untrusted file, read in blocks as well-formed UTF-8 with no NUL. */
#pragma once

#include <iconv.h>

#include "common/base/buffer.h"
#include "validators/table/record.h"

/* A position in a file. Copy it to read the same text again. */
struct text {
    int fd;                /* borrowed */
    const uint8_t *memory; /* the file's bytes, in place of `fd`; or NULL */
    uint64_t offset, end;
    iconv_t decoder; /* NULL for UTF-8 */
    bool tolerant;   /* a byte that is not text becomes CELL_BAD_BYTE, and reading goes on */
    bool begun, damaged;
};

/* Makes the text tolerant, unless a bad byte in this encoding would put the rest out of step. False
 * if iconv does not know `name`. Needs text_close. */
MUST_USE bool text_set_encoding(struct text *text, const char *name);
void text_close(struct text *text);

/* The same as utf8_valid_prefix, but as fast outside ASCII as within it. */
size_t text_valid_prefix(struct slice bytes);

enum { TEXT_BLOCK_BYTES = 64 * KIB };

/* Fills `block`, which has room for TEXT_BLOCK_BYTES, with whole characters. `*flaw` says what
 * stands straight after those bytes, if the text cannot go on. */
MUST_USE bool text_next(struct text *text, uint8_t *block, size_t *len, enum flaw_kind *flaw,
                        struct error *err);

/* The file's own bytes. */
MUST_USE bool text_read_at(const struct text *text, void *out, size_t len, uint64_t offset,
                           struct error *err);

/* A noncharacter that stands for CELL_BAD_BYTE, which parsers of markup would drop or refuse. */
#define TEXT_BAD_CHARACTER "\uFDD0"

/* Appends the rest of the text for such a parser, until a flaw or until `out` is full. */
MUST_USE bool text_read_all(struct text *text, struct buffer *out, enum flaw_kind *flaw,
                            struct error *err);
/* Appends a piece of that text to a cell. */
void text_add_cell(struct buffer *cell, struct slice piece);
