/* pack.h: named byte strings, one after another, in one file or stream.
 *
 * Snapshots, archive members, extracted text, typed tables and reports all travel as packs, so a
 * worker needs one descriptor for any number of files. The reader trusts nothing in the bytes.
 *
 *     pack  = entry*
 *     entry = "LZP1" name-length:u32 size:u64 name bytes      (little-endian)
 *
 * Snapshots are stored in this form: a change needs a new magic, and a reader for both. */
#pragma once

#include "common/base/writer.h"

enum { PACK_HEADER_BYTES = 16, PACK_MAX_NAME = 4096 };

struct pack_entry {
    struct slice name; /* any bytes */
    struct slice bytes;
};

/* Checks the whole pack, after which pack_next cannot stop early. */
MUST_USE bool pack_check(struct slice pack, struct error *err);

/* Takes the next entry. False at the end. */
MUST_USE bool pack_next(struct slice *pack, struct pack_entry *entry);
MUST_USE bool pack_find(struct slice pack, struct slice name, struct pack_entry *entry);

/* For a reader of a stream. */
MUST_USE bool pack_decode_header(struct slice header, size_t *name_len, uint64_t *size);

/* Starts an entry of known size. Exactly `size` bytes must follow. */
void pack_add_header(struct writer *out, struct slice name, uint64_t size);
void pack_add(struct writer *out, struct slice name, struct slice bytes);

/* For an entry of unknown size, in a file: begin, write its bytes, then end. */
struct pack_mark {
    uint64_t header, bytes;
};
struct pack_mark pack_begin(struct writer *out, struct slice name);
void pack_end(struct writer *out, struct pack_mark mark);
