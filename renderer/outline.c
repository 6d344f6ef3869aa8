#include "renderer/outline.h"

#include <glib.h>
#include <sys/param.h>

#include "renderer/chart/svg.h"

enum {
    OUTLINE_VERSION = 2,
    WIDE_CHART = 560,
    NARROW_CHART = 240,
    MEASURED_LINES = 500,
    LABELLED_LINES = 5000, /* past this, a heading in every cell would bloat the file */
};

/* Takes `item` over. A failure turns `*list` to NULL, which json_pack then refuses. */
static void append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) < 0)
        json_release(list);
}

static json_t *entries_of(struct entries entries)
{
    json_t *list = json_array();

    for (const struct entry *entry = entries.at; entry < entries.at + entries.count; entry++)
        append(&list, json_pack("{ss ss}", "label", entry->label, "text", entry->text));
    return list;
}

static json_t *runs_of(const struct paragraph *paragraph)
{
    static const char *const marks[] = {"", "computed", "jobs"};
    json_t *list = json_array();

    for (const struct run *run = paragraph->runs; run < paragraph->runs + paragraph->run_count;
         run++)
        append(&list,
               json_pack("{ss ss sb sb sb}", "text", run->text, "mark", marks[run->mark], "is_bold",
                         run->is_bold, "is_italic", run->is_italic, "is_code", run->is_code));
    return list;
}

static json_t *paragraphs_of(struct prose prose)
{
    static const char *const kinds[] = {"as_body", "as_heading", "as_subheading", "as_code"};
    json_t *list = json_array();

    for (size_t i = 0; i < prose.count; i++) {
        const struct paragraph *paragraph = &prose.paragraphs[i];
        bool is_listed = paragraph->depth;

        append(&list, json_pack("{sb si ss sb sb sb so}", kinds[paragraph->kind], true, "depth",
                                (int)paragraph->depth, "bullet",
                                paragraph->bullet ? paragraph->bullet : "", "is_quoted",
                                paragraph->is_quoted, "opens_list",
                                is_listed && (!i || !paragraph[-1].depth), "closes_list",
                                is_listed && (i + 1 == prose.count || !paragraph[1].depth), "runs",
                                runs_of(paragraph)));
    }
    return list;
}

static const char *class_of(const struct column *column)
{
    return column_is_numeric(column) ? "n" : column->is_dated ? "d" : "";
}

static json_t *columns_of(const struct grid *grid)
{
    json_t *list = json_array();

    for (const struct column *column = grid->columns; column < grid->columns + grid->width;
         column++)
        append(&list, json_pack("{ss ss ss so*}", "name", column->field->name, "label",
                                column->label, "class", class_of(column), "is_signed",
                                column->is_signed ? json_true() : NULL));
    return list;
}

json_t *outline_cells(const struct grid *grid)
{
    json_t *list = json_array();

    for (const struct column *column = grid->columns; column < grid->columns + grid->width;
         column++)
        append(&list,
               json_pack("{ss ss}", "label", grid->line_count > LABELLED_LINES ? "" : column->label,
                         "class", class_of(column)));
    return list;
}

bool outline_fill(json_t *cells, const struct grid *grid, struct line line, struct buffer *scratch,
                  struct error *err)
{
    for (size_t i = 0; i < grid->width; i++) {
        struct slice text = value_spell(&grid->columns[i], &line.values[i], scratch);

        if (!json_put(json_array_get(cells, i), "text",
                      json_stringn_nocheck(text.len ? (const char *)text.ptr : "", text.len), err))
            return false;
    }
    return buffer_ok(scratch, err);
}

static json_t *lines_of(const struct grid *grid)
{
    static const char *const roles[] = {"", "subtotal", "total"};
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    json_t *list = json_array();
    struct error ignored;

    for (size_t i = 0; i < grid->line_count; i++) {
        AUTO_JSON json_t *cells = outline_cells(grid);
        struct line line = grid_line(grid, i);

        append(&list, outline_fill(cells, grid, line, &scratch, &ignored)
                          ? json_pack("{ss sO}", "role", roles[line.role], "cells", cells)
                          : NULL);
    }
    return list;
}

/* Text wraps between its words. */
static size_t longest_word(struct slice text)
{
    size_t longest = 0;

    for (struct slice word; text.len; longest = MAX(longest, word.len))
        slice_split(&text, ' ', &word);
    return longest;
}

/* The class for about as many rem as the grid needs. Where it has fewer, the style sheet stacks
 * its cells, so that no number is cut by an edge. */
static const char *fit_of(const struct grid *grid)
{
    static const struct {
        size_t characters;
        const char *class;
    } fits[] = {{33, "fit-18"}, {72, "fit-40"}, {86, "fit-48"}, {118, "fit-65"}};
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    AUTO_FREE size_t *widths = calloc(grid->width, sizeof *widths);
    size_t step = grid->line_count / MEASURED_LINES + 1, characters = 0;

    for (size_t line = 0; widths && line < grid->line_count; line += step) {
        const struct value *values = grid_line(grid, grid->line_count - 1 - line).values;

        for (size_t i = 0; i < grid->width; i++) {
            struct slice text = value_spell(&grid->columns[i], &values[i], &scratch);
            size_t len = class_of(&grid->columns[i])[0] ? text.len : longest_word(text);

            widths[i] = MAX(widths[i], len);
        }
    }
    for (size_t i = 0; widths && i < grid->width; i++)
        characters += MAX(widths[i], longest_word(slice_text(grid->columns[i].label))) + 2;
    for (size_t i = 0; widths && i < COUNT(fits); i++)
        if (characters <= fits[i].characters)
            return fits[i].class;
    return "fit-none";
}

/* Takes `content` over. */
static json_t *framed(const struct block *block, const char *kind, json_t *content)
{
    return json_pack("{ss ss sb ss so* so}", "title", block->title ? block->title : "", "origin",
                     block->origin ? block->origin : "", "is_jobs", block->is_jobs, "note",
                     block->note, "summary_of",
                     block->summary_of ? spell_label(block->summary_of->name) : NULL, kind,
                     content);
}

static json_t *grid_with(const struct block *block, json_t *lines)
{
    return framed(block, "as_grid",
                  json_pack("{ss so so}", "fit", fit_of(&block->grid), "columns",
                            columns_of(&block->grid), "lines", lines));
}

json_t *outline_listing(const struct listing *listing, json_t *lines)
{
    return grid_with(&listing->block, json_incref(lines));
}

static json_t *in_base64(struct slice bytes)
{
    g_autofree char *text = g_base64_encode(bytes.ptr, bytes.len);

    return json_string(text);
}

static json_t *block_values(const struct block *block)
{
    if (block->kind == BLOCK_PROSE)
        return framed(block, "as_prose",
                      json_pack("{so}", "paragraphs", paragraphs_of(block->prose)));
    if (block->kind == BLOCK_PICTURE)
        return framed(block, "as_picture", in_base64(block->picture.png));
    if (block->kind == BLOCK_GRID)
        return grid_with(block, lines_of(&block->grid));
    return framed(block, "as_chart",
                  json_pack("{so so}", "wide", svg_of_chart(&block->chart, WIDE_CHART), "narrow",
                            svg_of_chart(&block->chart, NARROW_CHART)));
}

static json_t *table_values(const struct listing *listing)
{
    const struct grid *grid = &listing->block.grid;

    return json_pack("{so ss sI ss so ss}", "name", spell_label(grid->table->name), "title",
                     grid->table->title, "row_count", (json_int_t)grid->line_count, "fit",
                     fit_of(grid), "columns", columns_of(grid), "print_note",
                     listing->print_note ? listing->print_note : "");
}

json_t *outline_make(const struct report_document *document)
{
    json_t *blocks = json_array(), *tables = json_array();

    for (size_t i = 0; i < document->block_count; i++)
        append(&blocks, block_values(&document->blocks[i]));
    for (size_t i = 0; i < document->listing_count; i++)
        append(&tables, table_values(&document->listings[i]));
    return json_pack("{si ss ss ss so so so so so sb so}", "version", OUTLINE_VERSION, "title",
                     document->title, "subtitle", document->subtitle, "classification",
                     document->classification, "warnings", entries_of(document->warnings), "legend",
                     paragraphs_of(document->legend), "blocks", blocks, "statement",
                     entries_of(document->statement), "queries", entries_of(document->queries),
                     "has_queries", document->queries.count > 0, "tables", tables);
}
