/* merkle.h: the tree of RFC 9162, section 2.1, apart from where it is stored. */
#pragma once

#include "common/crypto/digest.h"

enum { MERKLE_MAX_HEIGHT = 64 };

/* A proof, or any other short run of hashes. It starts zeroed. */
struct hashes {
    struct digest at[MERKLE_MAX_HEIGHT + 1];
    size_t count;
};

struct tree_head {
    uint64_t size;
    struct digest root;
};

/* All that it takes to extend a tree: the roots of its complete subtrees, largest first. Zeroed, it
 * is the empty tree. */
struct frontier {
    uint64_t size;
    struct hashes peaks;
};

MUST_USE bool merkle_leaf(struct slice leaf, struct digest *out, struct error *err);
MUST_USE bool merkle_node(const struct digest *left, const struct digest *right, struct digest *out,
                          struct error *err);

/* `*made` gets the leaf's hash, then that of each subtree that the leaf completes. Only as many
 * peaks are read, from the last, as there are such subtrees. */
MUST_USE bool frontier_add(struct frontier *frontier, struct slice leaf, struct hashes *made,
                           struct error *err);
MUST_USE bool frontier_root(const struct frontier *frontier, struct digest *out, struct error *err);

/* Whether `proof` shows that `leaf` is at `index` in the tree. */
MUST_USE bool merkle_includes(const struct tree_head *head, uint64_t index, struct slice leaf,
                              const struct hashes *proof);
/* Whether `proof` shows that `after` begins with all of `before`. */
MUST_USE bool merkle_extends(const struct tree_head *before, const struct tree_head *after,
                             const struct hashes *proof);

struct hashes_text {
    char text[2 * DIGEST_BYTES * (MERKLE_MAX_HEIGHT + 1) + 1];
};

/* In hex, one after another. */
void hashes_format(const struct hashes *hashes, struct hashes_text *out);
