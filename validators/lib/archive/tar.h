/* tar.h: tar files and streams, plain or in gzip, xz or zstd, read once from start to end.
 *
 * Only plain files and folders are accepted, and only zeros may follow the last of them. member.h
 * says how a refusal is reported. */
#pragma once

#include "validators/lib/archive/member.h"

struct tar;

/* Call once before confinement: libarchive needs a UTF-8 locale to read names. */
MUST_USE bool tar_prepare(struct error *err);

#define AUTO_TAR AUTO(tar_free)
void tar_free(struct tar **tar);

/* A file may lack its end marker. A stream may not, since only the marker shows that it was not
 * cut between two members. Both borrow their arguments, and need tar_free whatever the result. */
MUST_USE bool tar_open_bytes(struct slice bytes, struct allowance *allowance, struct tar **out,
                             struct error *err);
MUST_USE bool tar_open_stream(int fd, struct allowance *allowance, struct tar **out,
                              struct error *err);

/* Moves to the next member, which is borrowed until the next call. `*member` is NULL at the end:
 * only then is the archive known to be whole and its checksums right. */
MUST_USE bool tar_next(struct tar *tar, const struct member **member, struct error *err);

/* Delivers exactly the current member's size, in pieces. */
MUST_USE bool tar_extract(struct tar *tar, sink_fn *sink, void *context, struct error *err);
