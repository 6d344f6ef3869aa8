#include "cli/policy_tools/grid.h"

#include "common/base/io.h"
#include "common/wire/pack.h"

void grid_free(struct grid *grid)
{
    io_unmap(&grid->mapping);
    arena_free(&grid->arena);
}

static json_t *as_text_fields(const struct schema *schema)
{
    AUTO_JSON json_t *fields = json_array();

    for (size_t i = 0; i < schema->field_count; i++)
        if (json_array_append_new(fields, json_pack("{ss}", "name", schema->fields[i].name)) != 0)
            return NULL;
    return json_pack("{sO s[]}", "fields", fields, "missingValues");
}

/* The same outputs with no types and no constraints, and only `wanted` as a table. */
static bool relax(const struct policy *policy, const struct output *wanted, struct policy *out,
                  struct error *err)
{
    AUTO_JSON json_t *document = json_pack("{ss s{}}", "name", policy->name, "outputs");

    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];

        if (!json_put(json_object_get(document, "outputs"), output->pattern,
                      output == wanted ? as_text_fields(&output->schema) : json_object(), err))
            return false;
    }
    return policy_from_json(document, out, err);
}

static bool load_rows(struct rows *rows, struct grid *out, struct error *err)
{
    size_t width = out->schema->field_count;
    struct cell *cells = arena_alloc(&out->arena, width, sizeof *cells);
    struct slice *texts = arena_alloc(&out->arena, rows->count, width * sizeof *texts);
    uint64_t line;

    out->rows = arena_alloc(&out->arena, rows->count + 1, sizeof(struct slice *));
    if (!cells || !texts || !out->rows)
        return fail_memory(err);
    for (; rows_next(rows, &line, cells); texts += width) {
        for (size_t i = 0; i < width; i++)
            texts[i] = cells[i].kind == CELL_TEXT ? cells[i].text : SLICE("");
        out->rows[out->count++] = texts;
    }
    return rows_finished(rows, err);
}

bool grid_read(struct bench *bench, const struct output *output, const char *file, struct grid *out,
               struct error *err)
{
    AUTO_POLICY struct policy relaxed = {0};
    struct order order = {"table", "parse", NAMES(CHECK_TABLE), .policy = &relaxed};
    struct pack_entry table;
    struct rows rows;

    out->schema = &output->schema;
    if (!relax(bench->case_run->policy, output, &relaxed, err) ||
        !bench_call(bench, order, "tables", &out->mapping, err))
        return false;
    if (!pack_find(out->mapping, slice_text(file), &table))
        return fail(err, "the table worker left out a table");
    return rows_open(table.bytes, policy_output(&relaxed, table.name)->schema.kinds, &rows, err) &&
           load_rows(&rows, out, err);
}

static void add_cell(struct slice text, bool is_first, bool is_alone, struct buffer *out)
{
    bool is_quoted = is_alone && !text.len;

    for (size_t i = 0; i < text.len; i++)
        is_quoted |= strchr("\",\r\n", text.ptr[i]) != NULL;
    buffer_printf(out, "%s%s", is_first ? "" : ",", is_quoted ? "\"" : "");
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"')
            buffer_add_byte(out, '"');
        buffer_add_byte(out, text.ptr[i]);
    }
    buffer_add_text(out, is_quoted ? "\"" : "");
}

void grid_write(const struct grid *grid, const char *extra, struct buffer *out)
{
    size_t width = grid->schema->field_count;

    for (size_t line = 0; line <= grid->count; line++) {
        for (size_t i = 0; i < width; i++)
            add_cell(line ? grid->rows[line - 1][i] : slice_text(grid->schema->fields[i].name),
                     i == 0, width == 1, out);
        if (extra)
            add_cell(slice_text(extra), false, false, out);
        buffer_add_byte(out, '\n');
    }
}
