/* Tables. The input is CSV in any encoding, or a workbook's parts as forge_zip takes them.
 *
 * The fast CSV path agrees with libcsv. */
#include <zlib.h>

#include "tests/fuzz/support/export.h"
#include "tests/fuzz/support/forge.h"
#include "validators/table/csv.h"

static bool add_record(void *sum, const struct record *record)
{
    uLong *crc = sum;

    *crc = *crc * 31 + record->line;
    for (size_t i = 0; i < record->count; i++)
        *crc = crc32_z(*crc & UINT32_MAX, (const uint8_t *)",", 1) ^
               crc32_z(0, record->cells[i].ptr, record->cells[i].len);
    return true;
}

static void compare_readers(struct slice bytes)
{
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    AUTO_CLOSE int fd = fuzz_file(bytes);
    struct flaw flaws[2];
    struct error err;
    uLong sums[2] = {0};

    for (size_t i = 0; i < 2; i++)
        SUCCEEDS(csv_read((struct text){.fd = fd, .end = bytes.len},
                          (struct csv_dialect){.delimiter = ',', .libcsv_only = i},
                          &harness.request.limits, add_record, &sums[i], &flaws[i], &err),
                 err);
    HOLDS(!flaws[0].kind == !flaws[1].kind);
    HOLDS(flaws[0].kind || sums[0] == sums[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer workbook = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);

    if (slice_starts_with(input, FORGE_PART)) {
        forge_zip(input, &workbook);
        input = buffer_slice(&workbook);
    } else {
        compare_readers(input);
        export_parse_strictly(input);
    }
    export_try(input);
    return 0;
}
