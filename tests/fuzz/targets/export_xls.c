/* Excel 97. The input is a compound file, or the records of the stream within one. */
#include "tests/fuzz/support/export.h"
#include "validators/table/compound.h"

enum { SECTOR = 512, WORDS = SECTOR / 4, STREAM_SECTORS = 16, FIRST = 2, LAST = -2 };

/* The header, the table and the directory, which the stream's sectors follow. */
static void add_start(struct buffer *out)
{
    int32_t words[3][WORDS] = {{[7] = 9 << 16, [11] = 1, [12] = 1}, {LAST, LAST}, {[19] = 1}};
    int32_t *entry = &words[2][32];

    memcpy(words[0], COMPOUND_MARK, strlen(COMPOUND_MARK));
    for (int32_t i = FIRST; i < FIRST + STREAM_SECTORS; i++)
        words[1][i] = i + 1;
    memcpy(entry, u"Workbook", sizeof u"Workbook");
    entry[16] = sizeof u"Workbook";
    entry[29] = FIRST;
    entry[30] = STREAM_SECTORS * SECTOR;
    buffer_add(out, slice_of(words, sizeof words));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t padding[STREAM_SECTORS * SECTOR];
    AUTO_BUFFER struct buffer file = buffer_new(MIB);
    struct slice input = slice_of(data, size);

    if (!slice_starts_with(input, SLICE(COMPOUND_MARK))) {
        add_start(&file);
        buffer_add(&file, input);
        buffer_add(&file, slice_of(padding, sizeof padding));
        input = buffer_slice(&file);
    }
    export_try(input);
    return 0;
}
