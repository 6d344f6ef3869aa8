/* report.html: one page, with no script and nothing from outside. html/ holds its templates. */
#include "common/template/template.h"
#include "renderer/format.h"

extern const struct embedded_file report_templates[];

/* Lends the templates one row at a time, and one table after another. */
struct cursor {
    const struct rendering *rendering;
    size_t table, row;
    json_t *cells; /* [{text, numeric}], filled anew for each row */
    struct buffer scratch;
};

static void cursor_free(struct cursor *cursor)
{
    json_release(&cursor->cells);
    buffer_free(&cursor->scratch);
}

static bool fill_cells(struct cursor *cursor, const struct table *table, struct error *err)
{
    const struct cell *cells = table_row(table, cursor->row++);
    struct columns shown = table->layout->view.columns;

    for (size_t i = 0; i < shown.count; i++)
        if (!json_put(json_array_get(cursor->cells, i), "text",
                      spell_json(table_field(table, i), &cells[shown.at[i]], &cursor->scratch),
                      err))
            return false;
    return true;
}

static bool next_row(void *state, struct buffer *page, const json_t **item, struct error *err)
{
    struct cursor *cursor = state;
    const struct rendering *rendering = cursor->rendering;

    if (!buffer_ok(page, err))
        return false;
    writer_add(rendering->out, buffer_slice(page));
    buffer_clear(page);
    if (cursor->table == rendering->tables.count)
        return fail(err, "the template asks for more tables than there are");
    const struct table *table = &rendering->tables.at[cursor->table];

    if (cursor->row == table->row_count) {
        json_release(&cursor->cells);
        cursor->table++;
        cursor->row = 0;
        *item = NULL;
        return true;
    }
    if (!cursor->cells)
        cursor->cells =
            json_deep_copy(json_object_get(overview_table(rendering, cursor->table), "columns"));
    *item = cursor->cells;
    return fill_cells(cursor, table, err);
}

bool html_write(const struct rendering *rendering, struct error *err)
{
    AUTO(cursor_free)
    struct cursor cursor = {.rendering = rendering, .scratch = buffer_new(SPELL_MAX_BYTES)};
    AUTO_TEMPLATES struct templates templates = {0};
    AUTO_BUFFER struct buffer page = buffer_new(SPELL_MAX_BYTES);
    AUTO_JSON json_t *values = json_pack("{sO s[]}", "report", rendering->overview, "all_rows");
    struct template_stream rows = {json_object_get(values, "all_rows"), next_row, &cursor};
    struct pack_mark mark = pack_begin(rendering->out, SLICE("report.html"));

    if (!values)
        return fail_memory(err);
    if (!templates_compile(report_templates, &templates, err) ||
        !template_render_stream(&templates, "report.html", values, &rows, &page, err))
        return false;
    writer_add(rendering->out, buffer_slice(&page));
    pack_end(rendering->out, mark);
    return true;
}
