/* tree.h: a log's Merkle tree in the database.
 *
 * An event's row keeps the hash of each complete subtree that ends with it, so an append or a
 * proof reads about one row for each level. The rows are not trusted: a proof means
 * something only once it has been checked against a signed checkpoint. */
#pragma once

#include "state/audit/merkle.h"
#include "state/store/db.h"

MUST_USE bool tree_size(struct db *db, const char *log, uint64_t *out, struct error *err);

/* The whole tree's frontier, in one query. `*out` must start zeroed. */
MUST_USE bool tree_end(struct db *db, const char *log, struct frontier *out, struct error *err);
/* `end` was read in this transaction, and moves on. */
MUST_USE bool tree_append(struct db *db, const char *log, struct frontier *end, const char *leaf,
                          struct error *err);

/* Each of these is about the tree of the first `size` events. `*out` must start zeroed. */
MUST_USE bool tree_frontier(struct db *db, const char *log, uint64_t size, struct frontier *out,
                            struct error *err);
MUST_USE bool tree_prove_inclusion(struct db *db, const char *log, uint64_t index, uint64_t size,
                                   struct hashes *out, struct error *err);
MUST_USE bool tree_prove_consistency(struct db *db, const char *log, uint64_t earlier,
                                     uint64_t size, struct hashes *out, struct error *err);

/* The error for a stored log that contradicts itself. Is false. */
MUST_USE bool fail_damaged_log(const char *log, const char *what, uint64_t position,
                               struct error *err);
