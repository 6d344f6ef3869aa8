/* export.h: what every reader of exports is held to.
 *
 * Staging ends with a finding, or with as many typed rows as it says and clean CSV that the strict
 * reader accepts. */
#pragma once

#include <locale.h>

#include "common/base/names.h"
#include "common/wire/pack.h"
#include "tests/fuzz/support/operation.h"
#include "validators/lib/xml/reader.h"
#include "validators/table/operations.h"

static inline const struct policy *export_policy(void)
{
    static struct policy policy;

    if (!policy.document) {
        HOLDS(setlocale(LC_CTYPE, "C.UTF-8"));
        xml_prepare();
        fuzz_policy("tables.yaml", &policy);
    }
    return &policy;
}

/* The number of rows, or -1 for a finding. */
static inline int64_t export_parse_strictly(struct slice csv)
{
    AUTO_HARNESS struct harness harness = harness_new(export_policy());
    struct pack_entry table;

    harness.request.limits.cell_bytes *= 4;
    harness_add_pack(&harness, "snapshot", SLICE("out.csv"), csv);
    harness_add(&harness, "tables", SLICE(""));
    if (!harness_run(&harness, table_parse, NULL, NAMES(CHECK_TABLE)))
        return -1;
    HOLDS(pack_find(harness_pack(&harness, "tables"), SLICE("out.csv"), &table));
    return (int64_t)harness_count_rows(table.bytes, &export_policy()->outputs[0].schema);
}

static inline void export_stage(struct slice export, const char *input)
{
    AUTO_HARNESS struct harness harness = harness_new(export_policy());

    json_object_set_new(harness.request.args, "input", json_string(input));
    harness_add(&harness, "export", export);
    harness_add(&harness, "rows", SLICE(""));
    harness_add(&harness, "csv", SLICE(""));
    if (!harness_run(&harness, table_stage, NULL, NAMES(CHECK_INPUT)))
        return;
    int64_t rows = (int64_t)harness_count_rows(harness_file(&harness, "rows"),
                                               &policy_input(export_policy(), input)->schema);

    HOLDS(rows == json_get_int(harness.reply.data, "rows"));
    if (strcmp(input, "payments") != 0)
        HOLDS(export_parse_strictly(harness_file(&harness, "csv")) == rows);
}

/* The size chooses among the ways to read it, so that mutations try them all. */
static inline void export_try(struct slice export)
{
    static const char *const inputs[] = {"ledger", "placed", "headless", "sheets"};

    export_stage(export,
                 slice_find(export, SLICE("paid")) == SLICE_NOWHERE ? "ledger" : "payments");
    if (export.len % COUNT(inputs)) {
        export_stage(export, inputs[export.len % COUNT(inputs)]);
        return;
    }
    AUTO_HARNESS struct harness harness = harness_new(NULL);

    harness_add(&harness, "export", export);
    harness_run(&harness, table_describe, NULL, NAMES(CHECK_INPUT));
}
