/* The stored tree against RFC 9162's recursive definition, at every small size. */
#include "state/audit/tree.h"
#include "tests/unit/state/temporary.h"

enum { SIZE = 40 };
#define LOG "main"

struct fixture {
    struct path folder;
    struct store *store;
    struct db *db;
};

struct leaf {
    char text[32];
};

static struct leaf leaf_at(uint64_t index)
{
    struct leaf leaf;

    snprintf(leaf.text, sizeof leaf.text, "leaf %u", (unsigned)index);
    return leaf;
}

static struct digest defined_root(uint64_t start, uint64_t end)
{
    struct digest root;
    struct error err;
    uint64_t split = 1;

    if (end - start == 1) {
        assert_true(merkle_leaf(slice_text(leaf_at(start).text), &root, &err));
        return root;
    }
    while (split * 2 < end - start)
        split *= 2;
    struct digest left = defined_root(start, start + split);
    struct digest right = defined_root(start + split, end);

    assert_true(merkle_node(&left, &right, &root, &err));
    return root;
}

static struct tree_head head_at(uint64_t size)
{
    return (struct tree_head){size, defined_root(0, size)};
}

static int plant(void **state)
{
    struct fixture *f = *state = calloc(1, sizeof *f);
    struct error err;

    assert_non_null(f);
    temporary_open(&f->folder, &f->store);
    assert_true(db_begin(f->store, &f->db, &err));
    assert_true(db_run(f->db, &err,
                       "INSERT INTO tenants (name, input_defaults_json, created_at)"
                       " VALUES ($1, '{}', 0)",
                       LOG));
    for (uint64_t i = 0; i < SIZE; i++) {
        struct frontier end = {0};

        assert_true(tree_end(f->db, LOG, &end, &err));
        assert_int_equal(end.size, i);
        assert_true(tree_append(f->db, LOG, &end, leaf_at(i).text, &err));
    }
    return 0;
}

static int uproot(void **state)
{
    AUTO_FREE struct fixture *f = *state;

    db_release(&f->db);
    return temporary_close(&f->folder, &f->store);
}

static void test_every_earlier_root_can_be_read_back(void **state)
{
    const struct fixture *f = *state;
    struct digest root;
    struct error err;

    for (uint64_t size = 1; size <= SIZE; size++) {
        struct tree_head head = head_at(size);
        struct frontier frontier = {0};

        assert_true(tree_frontier(f->db, LOG, size, &frontier, &err));
        assert_true(frontier_root(&frontier, &root, &err));
        assert_true(digest_equal(&root, &head.root));
    }
}

static void test_an_inclusion_proof_holds_for_its_own_leaf_and_place_alone(void **state)
{
    const struct fixture *f = *state;
    struct error err;

    for (uint64_t size = 1; size <= SIZE; size++) {
        struct tree_head head = head_at(size);

        for (uint64_t index = 0; index < size; index++) {
            struct leaf leaf = leaf_at(index);
            struct hashes proof = {0};

            assert_true(tree_prove_inclusion(f->db, LOG, index, size, &proof, &err));
            assert_true(merkle_includes(&head, index, slice_text(leaf.text), &proof));
            assert_false(merkle_includes(&head, index, SLICE("another leaf"), &proof));
            assert_false(merkle_includes(&head, index ^ 1, slice_text(leaf.text), &proof));
            proof.count++;
            assert_false(merkle_includes(&head, index, slice_text(leaf.text), &proof));
        }
    }
}

static void test_a_consistency_proof_fails_if_any_hash_in_it_changes(void **state)
{
    const struct fixture *f = *state;
    struct error err;

    for (uint64_t size = 1; size <= SIZE; size++) {
        struct tree_head after = head_at(size);

        for (uint64_t earlier = 1; earlier <= size; earlier++) {
            struct tree_head before = head_at(earlier);
            struct hashes proof = {0};

            assert_true(tree_prove_consistency(f->db, LOG, earlier, size, &proof, &err));
            assert_true(merkle_extends(&before, &after, &proof));
            for (size_t i = 0; i < proof.count; i++) {
                proof.at[i].bytes[0] ^= 1;
                assert_false(merkle_extends(&before, &after, &proof));
                proof.at[i].bytes[0] ^= 1;
            }
            before.root.bytes[0] ^= 1;
            assert_false(merkle_extends(&before, &after, &proof));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_earlier_root_can_be_read_back),
        cmocka_unit_test(test_an_inclusion_proof_holds_for_its_own_leaf_and_place_alone),
        cmocka_unit_test(test_a_consistency_proof_fails_if_any_hash_in_it_changes),
    };

    return cmocka_run_group_tests(tests, plant, uproot);
}
