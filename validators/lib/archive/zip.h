/* zip.h: zip files that every reader sees the same way.
 *
 * zip_open accounts for every byte: local records back to back from the start, then a directory
 * that agrees with them, then the end record. member.h says how a refusal is reported. */
#pragma once

#include "common/base/arena.h"
#include "validators/lib/archive/member.h"

struct zip_entry {
    struct member member;
    bool is_encrypted;
    uint64_t method, crc;
    struct slice packed;
    struct slice comment;
};

/* It borrows the file's bytes. */
struct zip {
    struct zip_entry *entries; /* in the order of the file, folders too */
    size_t count;
    struct slice comment;
    struct member_names names;
    struct arena arena;
};

#define AUTO_ZIP AUTO(zip_free)
void zip_free(struct zip *zip);

/* Spends the allowance for every member at once, so a bomb is refused before it is unpacked.
 * `*out` must start zeroed, and needs zip_free whatever the result. */
MUST_USE bool zip_open(struct slice bytes, struct allowance *allowance, struct zip *out,
                       struct error *err);

/* The file of that name, whatever its ASCII case, or NULL. */
const struct zip_entry *zip_find(const struct zip *zip, struct slice name);

/* Delivers the member in pieces. Size and checksum are right only if this succeeds. */
MUST_USE bool zip_extract(const struct zip_entry *entry, sink_fn *sink, void *context,
                          struct error *err);
/* Appends the member, and fails past the buffer's cap. */
MUST_USE bool zip_read(const struct zip_entry *entry, struct buffer *out, struct error *err);

/* What a zlib stream at the start of `*bytes` unpacks to, counting no further than `enough`. Drops
 * what it read. For formats that hold such streams, to find a bomb before their parser does. */
uint64_t zlib_measure(struct slice *bytes, uint64_t enough);

/* Whether a lenient reader would find a zip in these bytes, whatever else they are. */
bool zip_is_within(struct slice bytes);
