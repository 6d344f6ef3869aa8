/* manifest.h: the list of a snapshot's files, built one entry at a time from an untrusted pack.
 *
 * A name or size that breaks a rule is a finding in the snapshot's `collection`. */
#pragma once

#include "inspection/snapshot.h"

struct manifest {
    const struct limits *limits;
    struct snapshot *snapshot;
    uint64_t total_bytes;
};

MUST_USE bool manifest_begin(const struct limits *limits, struct snapshot *snapshot,
                             struct manifest *out, struct error *err);

/* Sets `*file` to the new entry, for its offset and digest; or to NULL if the file is refused. */
MUST_USE bool manifest_add(struct manifest *manifest, struct slice name, uint64_t size,
                           struct snapshot_file **file, struct error *err);

/* Sorts the list, refuses names that collide, and computes the snapshot's digest. Unless there is
 * a finding, it takes `*pack` over and the snapshot is frozen. */
MUST_USE bool manifest_freeze(struct manifest *manifest, int *pack, struct error *err);
