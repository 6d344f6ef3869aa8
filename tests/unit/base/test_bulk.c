#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/base/bulk.h"
#include "common/base/io.h"
#include "common/base/pool.h"

#define HEAP_BYTES (4 * MIB)
#define FILE_BYTES (32 * MIB)

static int file;

static int spill(void **state)
{
    struct error err;

    (void)state;
    assert_true(io_memory_file(&file, &err));
    bulk_spill_to(file, HEAP_BYTES, FILE_BYTES);
    return 0;
}

static size_t bytes_in_file(void)
{
    struct stat st;

    assert_int_equal(fstat(file, &st), 0);
    return (size_t)st.st_blocks * 512;
}

static bool is_all(const uint8_t *bytes, size_t len, uint8_t value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, len - 1) == 0;
}

static void test_blocks_keep_their_bytes_as_they_grow_by_turns_into_the_file(void **state)
{
    uint8_t *blocks[2] = {0};
    size_t size = 0;

    (void)state;
    for (size_t step = 0; step < 15; step++, size += MIB + 1)
        for (size_t i = 0; i < 2; i++) {
            assert_non_null(blocks[i] = bulk_grow(blocks[i], size, size + MIB + 1));
            assert_true(!step || is_all(blocks[i] + size, MIB + 1, 0));
            memset(blocks[i] + size, (int)(2 * step + i), MIB + 1);
        }
    assert_int_equal(bytes_in_file(), FILE_BYTES);
    assert_null(bulk_grow(blocks[0], size, size + 2 * MIB));
    for (size_t i = 0; i < 2; i++) {
        for (size_t step = 0; step < 15; step++)
            assert_true(is_all(blocks[i] + step * (MIB + 1), MIB + 1, (uint8_t)(2 * step + i)));
        bulk_free(blocks[i], size);
    }
    assert_int_equal(bytes_in_file(), 0);
}

static void test_block_lies_in_the_file_only_past_the_share_of_the_heap(void **state)
{
    uint8_t *first = bulk_alloc(HEAP_BYTES);

    (void)state;
    assert_int_equal(bytes_in_file(), 0);
    for (int round = 0; round < 2; round++) {
        uint8_t *second = bulk_alloc(FILE_BYTES);

        assert_true(second && is_all(second, FILE_BYTES, 0));
        memset(second, 1, FILE_BYTES);
        assert_null(bulk_alloc(BULK_LARGE_BYTES));
        bulk_free(second, FILE_BYTES);
    }
    bulk_free(first, HEAP_BYTES);
}

static void test_pool_reuses_what_was_released_and_keeps_what_grows(void **state)
{
    AUTO_POOL struct pool pool = {0};
    uint8_t *grown = NULL;

    (void)state;
    for (size_t size = 1; size < 5000; size++) {
        assert_non_null(grown = pool_realloc(&pool, grown, size));
        grown[size - 1] = 7;
        pool_release(&pool, memset(pool_alloc(&pool, size), 9, size));
        assert_true(is_all(grown, size, 7));
    }
    assert_true(pool.bytes < 100 * KIB);
}

static void test_disk_that_refuses_is_told_apart_from_the_limit(void **state)
{
    struct rlimit before;
    struct error err;

    (void)state;
    assert_null(bulk_alloc(2 * FILE_BYTES));
    assert_true(bulk_disk_ok(&err));
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(ftruncate(file, 0) | getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4 * MIB, before.rlim_max}), 0);
    void *block = bulk_alloc(8 * MIB);

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_null(block);
    assert_false(bulk_disk_ok(&err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_blocks_keep_their_bytes_as_they_grow_by_turns_into_the_file),
        cmocka_unit_test(test_block_lies_in_the_file_only_past_the_share_of_the_heap),
        cmocka_unit_test(test_pool_reuses_what_was_released_and_keeps_what_grows),
        cmocka_unit_test(test_disk_that_refuses_is_told_apart_from_the_limit),
    };

    return cmocka_run_group_tests(tests, spill, NULL);
}
