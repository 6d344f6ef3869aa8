/* report.html: one page, with no script and nothing from outside. html/ holds its frame, and
 * common/template/report/ the document inside it. */
#include "common/template/template.h"
#include "renderer/format.h"
#include "renderer/naming.h"
#include "renderer/outline.h"

extern const struct embedded_file report_templates[];

/* Lends the templates one row at a time, and one listing after another. */
struct cursor {
    const struct rendering *rendering;
    size_t listing, row;
    json_t *line; /* filled anew for each row */
    struct buffer scratch;
};

static void cursor_free(struct cursor *cursor)
{
    json_release(&cursor->line);
    buffer_free(&cursor->scratch);
}

static bool next_row(void *state, struct buffer *page, const json_t **item, struct error *err)
{
    struct cursor *cursor = state;
    const struct report_document *document = &cursor->rendering->document;

    if (!buffer_ok(page, err))
        return false;
    writer_add(cursor->rendering->out, buffer_slice(page));
    buffer_clear(page);
    while (cursor->listing < document->listing_count &&
           document->listings[cursor->listing].is_shown)
        cursor->listing++;
    if (cursor->listing == document->listing_count)
        return fail(err, "the template asks for more tables than there are");
    const struct grid *grid = &document->listings[cursor->listing].block.grid;

    if (cursor->row == grid->line_count) {
        json_release(&cursor->line);
        cursor->listing++;
        cursor->row = 0;
        *item = NULL;
        return true;
    }
    if (!cursor->line)
        cursor->line = json_pack("{so}", "cells", outline_cells(grid));
    *item = cursor->line;
    return outline_fill(json_object_get(cursor->line, "cells"), grid,
                        grid_line(grid, cursor->row++), &cursor->scratch, err);
}

static bool add_listings(const struct report_document *document, json_t *rows, json_t *values,
                         struct error *err)
{
    json_t *listings = json_array();

    if (!json_put(values, "listings", listings, err))
        return false;
    for (size_t i = 0; i < document->listing_count; i++)
        if (!document->listings[i].is_shown &&
            !json_push(listings, outline_listing(&document->listings[i], rows), err))
            return false;
    return true;
}

bool html_write(const struct rendering *rendering, struct error *err)
{
    AUTO(cursor_free)
    struct cursor cursor = {.rendering = rendering, .scratch = buffer_new(SPELL_MAX_BYTES)};
    AUTO_TEMPLATES struct templates templates = {0};
    AUTO_BUFFER struct buffer page = buffer_new(SPELL_MAX_BYTES);
    AUTO_JSON json_t *values = outline_make(&rendering->document);
    AUTO_JSON json_t *placeholder = json_array();
    struct template_stream rows = {placeholder, next_row, &cursor};
    struct pack_mark mark =
        pack_begin(rendering->out, slice_text(naming_report(rendering->policy, ".html").text));

    if (!add_listings(&rendering->document, placeholder, values, err) ||
        !templates_compile(report_templates, &templates, err) ||
        !template_render_stream(&templates, "report.html", values, &rows, &page, err))
        return false;
    writer_add(rendering->out, buffer_slice(&page));
    pack_end(rendering->out, mark);
    return true;
}
