/* Tables. The input is CSV in any encoding, or a workbook's parts as forge_zip takes them.
 *
 * The fast CSV path agrees with libcsv, and an export that stages has clean CSV with as many rows,
 * which the strict reader accepts. */
#include <locale.h>
#include <zlib.h>

#include "common/base/names.h"
#include "common/wire/pack.h"
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/operation.h"
#include "validators/lib/xml/reader.h"
#include "validators/table/csv.h"
#include "validators/table/operations.h"

static struct policy policy;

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

/* The number of rows, or -1 for a finding. */
static int64_t parse(struct slice csv)
{
    AUTO_HARNESS struct harness harness = harness_new(&policy);
    struct pack_entry table;

    harness.request.limits.cell_bytes *= 4;
    harness_add_pack(&harness, "snapshot", SLICE("out.csv"), csv);
    harness_add(&harness, "tables", SLICE(""));
    if (!harness_run(&harness, table_parse, NULL, NAMES(CHECK_TABLE)))
        return -1;
    HOLDS(pack_find(harness_pack(&harness, "tables"), SLICE("out.csv"), &table));
    return (int64_t)harness_count_rows(table.bytes, &policy.outputs[0].schema);
}

static void stage(struct slice export, const char *input)
{
    AUTO_HARNESS struct harness harness = harness_new(&policy);

    json_object_set_new(harness.request.args, "input", json_string(input));
    harness_add(&harness, "export", export);
    harness_add(&harness, "rows", SLICE(""));
    harness_add(&harness, "csv", SLICE(""));
    if (!harness_run(&harness, table_stage, NULL, NAMES(CHECK_INPUT)))
        return;
    int64_t rows = (int64_t)harness_count_rows(harness_file(&harness, "rows"),
                                               &policy_input(&policy, input)->schema);

    HOLDS(rows == json_get_int(harness.reply.data, "rows"));
    if (strcmp(input, "ledger") == 0)
        HOLDS(parse(harness_file(&harness, "csv")) == rows);
}

static void describe(struct slice export)
{
    AUTO_HARNESS struct harness harness = harness_new(NULL);

    harness_add(&harness, "export", export);
    harness_run(&harness, table_describe, NULL, NAMES(CHECK_INPUT));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer workbook = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);

    if (!policy.document) {
        HOLDS(setlocale(LC_CTYPE, "C.UTF-8"));
        xml_prepare();
        fuzz_policy("tables.yaml", &policy);
    }
    if (slice_starts_with(input, FORGE_PART)) {
        forge_zip(input, &workbook);
        input = buffer_slice(&workbook);
    } else {
        compare_readers(input);
        parse(input);
    }
    stage(input, slice_find(input, SLICE("paid")) == SLICE_NOWHERE ? "ledger" : "payments");
    if (size % 4 == 0)
        describe(input);
    return 0;
}
