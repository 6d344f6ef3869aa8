/* upkeep.h: work on a whole store: copying it, and checking it. Tables are found from the schema,
 * so a new migration needs nothing here. Both can run while the store is in use. */
#pragma once

#include "state/store/db.h"

/* Copies `from`, as of one moment, into `to`, whose rows arrive in one transaction and after every
 * blob. A `to` that has a tenant is ERROR_CONFLICT. Each blob is verified on the way; a damaged one
 * fails the copy, unless `despite_damage`. `*out` is {rows, blobs, bytes, damaged: [digest]}. */
MUST_USE bool store_copy(struct store *from, struct store *to, bool despite_damage, json_t **out,
                         struct error *err);

/* What the database engine finds wrong with its own files, as [{problem}]. */
MUST_USE bool store_check_database(struct store *store, json_t **out, struct error *err);

/* Reads every blob. `*out` is {blobs, bytes, damaged: [{digest, problem}]}. */
MUST_USE bool store_check_blobs(struct store *store, json_t **out, struct error *err);

/* Counts the stored objects that no row names, as a crash between a write and its commit leaves.
 * Those written before `prune_before` are deleted instead. */
MUST_USE bool store_find_strays(struct store *store, int64_t prune_before, int64_t *left,
                                int64_t *pruned, struct error *err);
