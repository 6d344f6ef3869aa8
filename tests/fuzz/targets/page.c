/* A report's page. Each line of the input is a cell, and the rows that an index picks are shown as
 * they are among all. Then the input stands for what a compromised worker left: a shape, a line
 * break and rows. */
#include "common/base/io.h"
#include "common/wire/pack.h"
#include "common/wire/render.h"
#include "renderer/render.h"
#include "tests/fuzz/support/operation.h"

enum { SHOWN = 2 };

static void write_rows(const struct schema *schema, struct slice input, int fd)
{
    struct writer out;
    struct error err;

    writer_init(&out, fd);
    struct pack_mark mark = pack_begin(&out, SLICE("t.csv"));
    struct rows_writer table = rows_begin(&out, schema->kinds);

    for (struct slice line; input.len;) {
        slice_split(&input, '\n', &line);
        rows_add(&table, 1, (struct cell[]){{CELL_TEXT, 0, line}, {CELL_TEXT, 0, line}});
    }
    rows_end(&table);
    pack_end(&out, mark);
    SUCCEEDS(writer_flush(&out, &err), err);
}

static json_t *show_picked(const struct policy *policy, json_t *shape, struct slice rows,
                           size_t count)
{
    AUTO_HARNESS struct harness harness = harness_new(policy);
    struct error err;

    json_object_set(harness.request.args, "shape", shape);
    json_object_set_new(harness.request.args, "count", json_integer((json_int_t)count));
    harness_add(&harness, "rows", rows);
    return render_picked(NULL, &harness.request, &harness.reply, &err)
               ? json_incref(json_object_get(harness.reply.data, "rows"))
               : NULL;
}

static void compare_with_whole(const struct policy *policy, struct slice input)
{
    AUTO_HARNESS struct harness harness = harness_new(policy);
    AUTO_BUFFER struct buffer picked = buffer_new(GIB);
    AUTO_CLOSE int fd = fuzz_file(SLICE(""));
    AUTO_UNMAP struct slice pack = {0};
    struct error err;
    size_t count = 0;

    write_rows(&policy->outputs->schema, input, fd);
    SUCCEEDS(io_map(fd, &pack, &err), err);
    json_object_update_new(harness.request.args, json_pack("{ss sb si}", "sort", "b", "descending",
                                                           input.len % 2 == 0, "limit", SHOWN));
    harness_add(&harness, "tables", pack);
    harness_add(&harness, "index", SLICE(""));
    HOLDS(harness_run(&harness, render_page, NULL, NAMES(CHECK_RENDER)));
    for (struct slice index = harness_file(&harness, "index"); index.len && count < SHOWN;
         count++) {
        uint64_t offset = 0, len = 0;

        HOLDS(slice_take_le(&index, INDEX_NUMBER_BYTES, &offset) &&
              slice_take_le(&index, INDEX_NUMBER_BYTES, &len));
        buffer_add(&picked, slice_head(slice_skip(pack, offset), len));
    }
    AUTO_JSON json_t *rows = show_picked(policy, json_object_get(harness.reply.data, "shape"),
                                         buffer_slice(&picked), count);

    HOLDS(json_equal(rows, json_object_get(harness.reply.data, "rows")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *document =
        json_pack("{ss s{s{s[{ss} {ss ss}]}}}", "name", "sample", "tables", "t", "fields", "name",
                  "a", "name", "b", "type", "number");
    AUTO_JSON json_t *shape = NULL;
    struct slice input = slice_of(data, size), first;
    struct error err;

    SUCCEEDS(policy_from_json(document, &policy, &err), err);
    compare_with_whole(&policy, input);
    slice_split(&input, '\n', &first);
    if (json_parse(first, &shape, &err))
        json_decref(show_picked(&policy, shape, input, 1));
    return 0;
}
