/* Packs and typed rows. Whatever is accepted can be written again with the same meaning. */
#include "common/wire/pack.h"

#include "common/base/io.h"
#include "common/wire/rows.h"
#include "tests/fuzz/support/fuzz.h"

static const uint8_t kinds[] = {CELL_TEXT, CELL_INTEGER, CELL_TEXT};

static void check_rows(struct slice bytes)
{
    struct cell cells[COUNT(kinds)], again[COUNT(kinds)];
    struct rows rows, start, copied;
    uint64_t line, line_again;
    struct writer out;
    struct error err;

    if (!rows_open(bytes, slice_of(kinds, sizeof kinds), &start, &err))
        return;
    AUTO_CLOSE int fd = fuzz_file(SLICE(""));
    AUTO_UNMAP struct slice copy = {0};

    writer_init(&out, fd);
    struct rows_writer writer = rows_begin(&out, start.kinds);

    for (rows = start; rows_next(&rows, &line, cells);)
        rows_add(&writer, line, cells);
    rows_end(&writer);
    if (!rows_finished(&rows, &err))
        return;
    SUCCEEDS(writer_flush(&out, &err) && io_map(fd, &copy, &err) &&
                 rows_open(copy, start.kinds, &copied, &err),
             err);
    HOLDS(copied.count == start.count);
    for (rows = start; rows_next(&rows, &line, cells);) {
        HOLDS(rows_next(&copied, &line_again, again) && line == line_again);
        for (size_t i = 0; i < COUNT(kinds); i++)
            HOLDS(cell_equal(&cells[i], &again[i]) &&
                  (cells[i].kind == CELL_MISSING || cells[i].kind == kinds[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = slice_of(data, size);
    struct pack_entry entry, found;
    struct error err;
    size_t accounted = 0;

    for (struct slice rest = input; pack_next(&rest, &entry);) {
        accounted += PACK_HEADER_BYTES + entry.name.len + entry.bytes.len;
        HOLDS(pack_find(input, entry.name, &found) && slice_equal(found.name, entry.name));
        check_rows(entry.bytes);
    }
    HOLDS(pack_check(input, &err) == (accounted == size));
    check_rows(input);
    return 0;
}
