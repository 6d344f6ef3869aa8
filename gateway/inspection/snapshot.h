/* snapshot.h: a job's files in quarantine.
 *
 * The gateway copies and hashes the bytes itself and checks every name and limit again, so a
 * compromised collector can choose the files, as the job could, but cannot misdescribe them. */
#pragma once

#include "common/crypto/digest.h"
#include "inspection/call.h"

struct snapshot_file {
    const char *name;
    uint64_t offset, size; /* in the pack */
    struct digest digest;
};

/* It starts zeroed, and needs snapshot_free whatever happens. */
struct snapshot {
    bool is_frozen; /* all but `collection` is valid only if this is true */
    int pack;
    struct snapshot_file *files; /* sorted by name */
    size_t file_count;
    struct digest digest;
    struct reply collection; /* the check "snapshot": a finding there leaves nothing frozen */
    struct arena arena;
};

#define AUTO_SNAPSHOT AUTO(snapshot_free)
void snapshot_free(struct snapshot *snapshot);

/* Runs an order that writes a pack to `stream`, which this adds to its files along with the
 * check. A refused snapshot is a true result with findings. */
MUST_USE bool snapshot_collect(const struct inspector *inspector, const struct order *order,
                               struct snapshot *out, struct error *err);
MUST_USE bool snapshot_of_folder(const struct inspector *inspector, int folder,
                                 struct snapshot *out, struct error *err);
/* A snapshot of one regular file. */
MUST_USE bool snapshot_of_file(const struct inspector *inspector, const char *name, int fd,
                               struct snapshot *out, struct error *err);
MUST_USE bool snapshot_of_nothing(const struct inspector *inspector, struct snapshot *out,
                                  struct error *err);
/* Reads a pack from its start, such as a stored snapshot, and hashes its files again. */
MUST_USE bool snapshot_of_pack(const struct inspector *inspector, int pack, struct snapshot *out,
                               struct error *err);

/* NULL if there is no such file. */
const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *name);

/* [{name, size, digest}], sorted by name. The snapshot's digest is digest_json of this. */
json_t *snapshot_listing(const struct snapshot *snapshot);
