#include <stdio.h>

#include "tests/unit/unit.h"
#include "validators/lib/keys/keymap.h"

static void test_entries_survive_growth_and_keep_their_order(void **state)
{
    enum { KEYS = 200000 };
    AUTO_KEYMAP struct keymap map = {0};
    const struct entry *walked = NULL;
    struct error err;
    char key[64];

    (void)state;
    assert_true(keymap_init(&map, 1, 0, &err));
    for (int i = 0; i < KEYS; i++) {
        snprintf(key, sizeof key, "%*d", i % 40, i);
        keymap_add(&map, keymap_hash(&map, slice_text(key)))->values[0] += i;
    }
    for (int i = 0; i < KEYS; i++) {
        snprintf(key, sizeof key, "%*d", i % 40, i);
        walked = keymap_next(&map, walked);
        assert_ptr_equal(keymap_find(&map, keymap_hash(&map, slice_text(key))), walked);
        assert_int_equal(walked->values[0], i);
    }
    assert_null(keymap_next(&map, walked));
    assert_null(keymap_find(&map, keymap_hash(&map, SLICE("absent"))));
}

static void test_keys_with_one_hash_stay_apart(void **state)
{
    struct hashed_key a = {SLICE("a"), UINT32_MAX}, b = {SLICE("b"), UINT32_MAX};
    AUTO_KEYMAP struct keymap map = {0};
    struct error err;

    (void)state;
    assert_true(keymap_init(&map, 1, 0, &err));
    keymap_add(&map, a)->values[0] = 1;
    assert_null(keymap_find(&map, b));
    keymap_add(&map, b)->values[0] = 2;
    assert_int_equal(keymap_find(&map, a)->values[0], 1);
    assert_int_equal(keymap_find(&map, b)->values[0], 2);
}

static void test_keys_of_any_length_that_differ_in_one_byte_stay_apart(void **state)
{
    AUTO_KEYMAP struct keymap map = {0};
    char bytes[40] = {0};
    struct error err;

    (void)state;
    assert_true(keymap_init(&map, 0, 0, &err));
    for (size_t len = 1; len <= sizeof bytes; len++) {
        struct hashed_key key = {slice_of(bytes, len), 0};
        const struct entry *entry = keymap_add(&map, key);

        for (size_t at = 0; at < len; at++) {
            bytes[at] = 1;
            assert_null(keymap_find(&map, key));
            bytes[at] = 0;
        }
        assert_ptr_equal(keymap_find(&map, key), entry);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_entries_survive_growth_and_keep_their_order),
        cmocka_unit_test(test_keys_of_any_length_that_differ_in_one_byte_stay_apart),
        cmocka_unit_test(test_keys_with_one_hash_stay_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
