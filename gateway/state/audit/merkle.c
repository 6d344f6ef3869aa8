#include "state/audit/merkle.h"

#include "common/crypto/encoding.h"

bool merkle_leaf(struct slice leaf, struct digest *out, struct error *err)
{
    struct hasher hasher = {0};

    hasher_add(&hasher, SLICE("\x00"));
    hasher_add(&hasher, leaf);
    return hasher_finish(&hasher, out, err);
}

bool merkle_node(const struct digest *left, const struct digest *right, struct digest *out,
                 struct error *err)
{
    struct hasher hasher = {0};

    hasher_add(&hasher, SLICE("\x01"));
    hasher_add(&hasher, slice_of(left->bytes, DIGEST_BYTES));
    hasher_add(&hasher, slice_of(right->bytes, DIGEST_BYTES));
    return hasher_finish(&hasher, out, err);
}

bool frontier_add(struct frontier *frontier, struct slice leaf, struct hashes *made,
                  struct error *err)
{
    struct hashes *peaks = &frontier->peaks;
    struct digest *top = made->at;

    if (!merkle_leaf(leaf, top, err))
        return false;
    for (uint64_t carry = frontier->size; carry & 1; carry >>= 1, top++)
        if (!merkle_node(&peaks->at[--peaks->count], top, top + 1, err))
            return false;
    made->count = (size_t)(top - made->at) + 1;
    peaks->at[peaks->count++] = *top;
    frontier->size++;
    return true;
}

bool frontier_root(const struct frontier *frontier, struct digest *out, struct error *err)
{
    size_t left = frontier->peaks.count;

    if (left == 0)
        return digest_bytes(SLICE(""), out, err);
    *out = frontier->peaks.at[--left];
    while (left)
        if (!merkle_node(&frontier->peaks.at[--left], out, out, err))
            return false;
    return true;
}

/* A walk from one node up to the root. Both kinds of proof are one. */
struct climb {
    uint64_t index, last; /* of the node, and of the last node on its level */
    struct digest whole;  /* with every sibling so far */
    struct digest left;   /* with those on the left alone */
};

static bool climb_to_root(struct climb *climb, const struct digest *siblings, size_t count)
{
    struct error ignored; /* a proof that cannot be checked is refused */

    for (const struct digest *sibling = siblings; sibling < siblings + count; sibling++) {
        if (climb->last == 0)
            return false;
        if (climb->index & 1 || climb->index == climb->last) {
            if (!merkle_node(sibling, &climb->whole, &climb->whole, &ignored) ||
                !merkle_node(sibling, &climb->left, &climb->left, &ignored))
                return false;
            for (; climb->index && !(climb->index & 1); climb->index >>= 1)
                climb->last >>= 1;
        } else if (!merkle_node(&climb->whole, sibling, &climb->whole, &ignored)) {
            return false;
        }
        climb->index >>= 1;
        climb->last >>= 1;
    }
    return climb->last == 0;
}

bool merkle_includes(const struct tree_head *head, uint64_t index, struct slice leaf,
                     const struct hashes *proof)
{
    struct climb climb = {.index = index, .last = head->size - 1};
    struct error ignored;

    return index < head->size && merkle_leaf(leaf, &climb.whole, &ignored) &&
           climb_to_root(&climb, proof->at, proof->count) &&
           digest_equal(&climb.whole, &head->root);
}

bool merkle_extends(const struct tree_head *before, const struct tree_head *after,
                    const struct hashes *proof)
{
    if (before->size == 0)
        return proof->count == 0;
    if (before->size == after->size)
        return proof->count == 0 && digest_equal(&before->root, &after->root);
    if (before->size > after->size || proof->count == 0)
        return false;
    /* An old tree that is complete is itself a node of the new one, and the proof leaves it out. */
    size_t used = before->size & (before->size - 1) ? 1 : 0;
    struct digest start = used ? proof->at[0] : before->root;
    struct climb climb = {before->size - 1, after->size - 1, start, start};

    for (; climb.index & 1; climb.index >>= 1)
        climb.last >>= 1;
    return climb_to_root(&climb, proof->at + used, proof->count - used) &&
           digest_equal(&climb.left, &before->root) && digest_equal(&climb.whole, &after->root);
}

void hashes_format(const struct hashes *hashes, struct hashes_text *out)
{
    hex_encode(slice_of(hashes->at, hashes->count * DIGEST_BYTES), out->text);
}
