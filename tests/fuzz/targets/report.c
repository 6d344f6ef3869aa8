/* A report's text, from its tags through Markdown to the outline. The input is the text. A mistake
 * in it is refused as the writer's, and anything else gives a document of well-formed text. */
#include "common/base/io.h"
#include "common/wire/pack.h"
#include "renderer/outline.h"
#include "tests/fuzz/support/fuzz.h"

static void write_rows(const struct schema *schema, struct writer *out)
{
    const struct cell rows[][3] = {
        {{CELL_TEXT, 0, SLICE("2026-01")}, {CELL_INTEGER, -5, {0}}, {CELL_TEXT, 0, SLICE("1e-20")}},
        {{CELL_TEXT, 0, SLICE("\xff*a*")}, {CELL_INTEGER, INT64_MAX, {0}}, {0}},
        {{0}, {0}, {CELL_TEXT, 0, SLICE("NaN")}},
    };
    struct pack_mark mark = pack_begin(out, SLICE("t.csv"));
    struct rows_writer table = rows_begin(out, schema->kinds);

    for (size_t i = 0; i < COUNT(rows); i++)
        rows_add(&table, i + 1, rows[i]);
    rows_end(&table);
    pack_end(out, mark);
}

static void compose(struct policy *policy)
{
    struct texts texts = {.arena = &policy->arena};
    AUTO_BUFFER struct buffer text = buffer_new(GIB);
    AUTO_UNMAP struct slice pack = {0};
    AUTO_JSON json_t *again = NULL;
    AUTO_CLOSE int fd = -1;
    struct report_document document;
    struct tables tables;
    struct writer out;
    struct error err;

    SUCCEEDS(io_memory_file(&fd, &err), err);
    writer_init(&out, fd);
    write_rows(&policy->outputs->schema, &out);
    SUCCEEDS(writer_flush(&out, &err) && io_map(fd, &pack, &err), err);
    SUCCEEDS(tables_load(policy, pack, NULL, &texts, &tables, &err), err);
    table_arrange(tables.at, ORDER_BY_VALUE);
    SUCCEEDS(document_compose(policy, CLASS_INTERNAL, tables, &texts, &document, &err), err);
    AUTO_JSON json_t *outline = outline_make(&document);

    SUCCEEDS(json_write(outline, &text, &err) && json_parse(buffer_slice(&text), &again, &err),
             err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *document =
        json_pack("{ss ss% s{s{s[{ss} {ss ss si} {ss ss}]}}}", "name", "sample", "text",
                  size ? (const char *)data : "", size, "tables", "t", "fields", "name", "a",
                  "name", "b", "type", "number", "scale", 2, "name", "c", "type", "number");
    struct error err;

    if (document && policy_from_json(document, &policy, &err))
        compose(&policy);
    else
        HOLDS(!document || err.kind == ERROR_INVALID);
    return 0;
}
