#include "tests/unit/unit.h"

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "common/wire/rows.h"
#include "common/wire/varint.h"

static const uint8_t kinds[] = {CELL_TEXT, CELL_INTEGER};
static const int64_t integers[] = {0, -1, 63, 64, INT64_MAX, INT64_MIN};
enum { ROW_COUNT = 30000 }; /* several of the writer's blocks */

static void fill_row(size_t i, struct cell *cells)
{
    static const char text[300] = "text";

    cells[0] = (struct cell){i % 7 ? CELL_TEXT : CELL_MISSING, 0, slice_of(text, i % sizeof text)};
    cells[1] = (struct cell){CELL_INTEGER, .integer = integers[i % COUNT(integers)]};
}

/* A pack whose one entry, of a size not known at first, is a table. */
static struct slice make_pack(size_t row_count)
{
    AUTO_CLOSE int fd = -1;
    struct writer out;
    struct cell cells[2];
    struct slice pack;
    struct error err;

    assert_true(io_memory_file(&fd, &err));
    writer_init(&out, fd);
    struct pack_mark mark = pack_begin(&out, SLICE("a.csv"));
    struct rows_writer rows = rows_begin(&out, slice_of(kinds, 2));

    for (size_t i = 0; i < row_count; i++) {
        fill_row(i, cells);
        rows_add(&rows, i + 2, cells);
    }
    rows_end(&rows);
    pack_end(&out, mark);
    assert_true(writer_flush(&out, &err) && io_map(fd, &pack, &err));
    return pack;
}

static bool reads_whole(struct slice table, struct slice expected_kinds)
{
    struct cell cells[2], written[2];
    struct error err;
    struct rows rows;
    uint64_t line;

    if (!rows_open(table, expected_kinds, &rows, &err))
        return false;
    while (rows_next(&rows, &line, cells)) {
        fill_row(line - 2, written);
        assert_true(cell_equal(&cells[0], &written[0]) && cell_equal(&cells[1], &written[1]));
    }
    return rows_finished(&rows, &err);
}

static void test_rows_come_back_as_they_were_written(void **state)
{
    AUTO_UNMAP struct slice pack = make_pack(ROW_COUNT);
    struct pack_entry entry = {0};

    (void)state;
    assert_true(pack_find(pack, SLICE("a.csv"), &entry));
    assert_true(reads_whole(entry.bytes, slice_of(kinds, 2)));
    assert_false(reads_whole(entry.bytes, slice_of(kinds, 1)));
}

static void test_no_cut_pack_or_table_reads_as_whole(void **state)
{
    AUTO_UNMAP struct slice pack = make_pack(20);
    struct pack_entry entry = {0};
    struct error err;

    (void)state;
    assert_true(pack_check(pack, &err) && pack_find(pack, SLICE("a.csv"), &entry));
    for (size_t len = 1; len < pack.len; len++)
        assert_false(pack_check(slice_head(pack, len), &err));
    for (size_t len = 0; len < entry.bytes.len; len++)
        assert_false(reads_whole(slice_head(entry.bytes, len), slice_of(kinds, 2)));
}

static void test_varint_of_every_length_comes_back_wherever_its_bytes_end(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 2 * 64; i++) {
        uint8_t bytes[2 * VARINT_MAX_BYTES], amount[VARINT_MAX_BYTES];
        uint64_t value = (UINT64_C(1) << i / 2) - i % 2, taken;

        memset(bytes, 0xFF, sizeof bytes);
        size_t len = (size_t)(varint_put(bytes, value) - bytes);

        assert_int_equal(varint_put_amount(amount, value) - amount, len);
        assert_memory_equal(amount, bytes, len);
        for (size_t offered = 0; offered <= sizeof bytes; offered++) {
            struct slice rest = slice_of(bytes, offered);

            assert_int_equal(varint_take(&rest, &taken), offered >= len);
            assert_true(offered < len || (taken == value && rest.len == offered - len));
            rest = slice_of(bytes, offered);
            assert_int_equal(varint_take_amount(&rest, &taken), offered >= len);
            assert_true(offered < len || (taken == value && rest.len == offered - len));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rows_come_back_as_they_were_written),
        cmocka_unit_test(test_varint_of_every_length_comes_back_wherever_its_bytes_end),
        cmocka_unit_test(test_no_cut_pack_or_table_reads_as_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
