/* The first sheet: the document. The figures of its charts get a sheet of their own, at the end. */
#include <math.h>
#include <stdio.h>

#include "common/base/utf8.h"
#include "renderer/xlsx/sheets.h"

enum {
    LABEL_WIDTH = 34,
    CELL_WIDTH = 18,
    TEXT_COLUMNS = 6, /* that a paragraph spans */
    LINE_POINTS = 15,
    ROW_LINES = 26, /* Excel's rows are no taller */
    PIECE_BYTES = 200,
    ROW_RUNS = 200,
    LANDSCAPE_COLUMNS = 8,
};

/* A paragraph on its way into rows. */
struct flow {
    struct book *book;
    struct spot *spot;
    enum style style;
    lxw_col_t first; /* of the columns that it spans */
    struct fragment fragments[ROW_RUNS];
    size_t count, lines, filled; /* `filled` of the last line, in characters */
};

/* Excel does not fit a row to merged cells, so the lines are counted here, generously. */
static size_t line_characters(const struct flow *flow)
{
    size_t width = (flow->first ? 0 : LABEL_WIDTH) + (TEXT_COLUMNS - 1) * CELL_WIDTH;

    return flow->style == STYLE_TITLE                                ? width / 2
           : flow->style == STYLE_HEADING                            ? width * 3 / 4
           : flow->style == STYLE_QUERY || flow->style == STYLE_CODE ? width * 5 / 6
                                                                     : width;
}

static void end_row(struct flow *flow)
{
    struct spot *spot = flow->spot;
    double points = flow->style == STYLE_TITLE     ? 26
                    : flow->style == STYLE_HEADING ? 19
                                                   : LINE_POINTS;

    book_check(flow->book, worksheet_set_row(spot->sheet, spot->row,
                                             (double)(flow->lines + 1) * points + 4, NULL));
    book_check(flow->book,
               worksheet_merge_range(spot->sheet, spot->row, flow->first, spot->row,
                                     TEXT_COLUMNS - 1, "", flow->book->styles[flow->style]));
    spot->column = flow->first;
    book_fragments(flow->book, spot, flow->fragments, flow->count, flow->style);
    next_row(spot);
    flow->count = flow->lines = flow->filled = 0;
}

static void add_run(struct flow *flow, const struct run *run)
{
    for (struct slice rest = slice_text(run->text); rest.len;) {
        struct slice piece = utf8_head(rest, PIECE_BYTES);
        size_t newline = slice_find(piece, SLICE("\n"));

        if (newline != SLICE_NOWHERE)
            piece = slice_head(piece, newline + 1);
        if (flow->count == ROW_RUNS || flow->lines + 5 > ROW_LINES)
            end_row(flow);
        if (flow->count && flow->fragments[flow->count - 1].run == run)
            flow->fragments[flow->count - 1].text.len += piece.len;
        else
            flow->fragments[flow->count++] = (struct fragment){piece, run};
        flow->filled += piece.len;
        flow->lines += flow->filled / line_characters(flow) + (newline != SLICE_NOWHERE);
        flow->filled = newline == SLICE_NOWHERE ? flow->filled % line_characters(flow) : 0;
        rest = slice_skip(rest, piece.len);
    }
}

static void add_text(struct book *book, struct spot *spot, const char *text, enum style style)
{
    struct flow flow = {book, spot, style, .first = spot->column};
    struct run run = {.text = text};

    add_run(&flow, &run);
    end_row(&flow);
}

static void add_paragraph(struct book *book, struct spot *spot, const struct paragraph *paragraph,
                          enum style body)
{
    const enum style styles[] = {[PARAGRAPH_BODY] = body,
                                 [PARAGRAPH_HEADING] = STYLE_HEADING,
                                 [PARAGRAPH_SUBHEADING] = STYLE_LABEL,
                                 [PARAGRAPH_CODE] = STYLE_CODE};
    struct flow flow = {book, spot, .style = styles[paragraph->kind]};
    char indent[48];
    struct run bullet = {.text = indent};

    snprintf(indent, sizeof indent, "%*s%s%s", 4 * (int)(paragraph->depth + paragraph->is_quoted),
             "", paragraph->bullet ? paragraph->bullet : "", paragraph->bullet ? "  " : "");
    add_run(&flow, &bullet);
    for (size_t i = 0; i < paragraph->run_count; i++)
        add_run(&flow, &paragraph->runs[i]);
    end_row(&flow);
}

static void add_entries(struct book *book, struct spot *spot, const char *heading,
                        struct entries entries, enum style style)
{
    if (!entries.count)
        return;
    next_row(spot);
    add_text(book, spot, heading, STYLE_PANEL_HEADING);
    for (size_t i = 0; i < entries.count; i++) {
        book_text(book, spot, slice_text(entries.at[i].label), STYLE_PANEL_LABEL);
        add_text(book, spot, entries.at[i].text, style);
    }
}

/* Where charts find their figures. */
struct sources {
    const struct grid *last_grid; /* on the first sheet, with its header at `last_spot` */
    struct spot last_spot;
    struct spot own; /* the next free row of their own sheet, once there is one */
};

static bool add_chart(struct book *book, struct spot *spot, const struct block *block,
                      struct sources *sources, struct error *err)
{
    const struct chart *chart = &block->chart;
    struct spot *own = &sources->own;

    if (!chart->count || !chart->series_count) {
        add_text(book, spot, "There is nothing to draw.", STYLE_NOTE);
        return true;
    }
    if (chart->grid == sources->last_grid) {
        chart_insert(book, spot, chart, sources->last_spot);
        return true;
    }
    if (!own->sheet) {
        if (!book_add_sheet(book, SLICE("Chart figures"), own, err))
            return false;
        book_check(book, worksheet_set_column(own->sheet, 0, 0, LABEL_WIDTH, NULL));
        book_check(book, worksheet_set_column(own->sheet, 1, REPORT_MAX_SERIES, CELL_WIDTH, NULL));
    }
    book_text(book, own, slice_text(block->title), STYLE_LABEL);
    next_row(own);
    chart_insert(book, spot, chart, *own);
    book_lines(book, own, chart->grid, 0, chart->count);
    next_row(own);
    return true;
}

static void add_picture(struct book *book, struct spot *spot, const struct picture *picture)
{
    double zoom = fmin((double)DRAWING_PIXELS / fmax(picture->width, picture->height), 1);

    book_check(book, worksheet_insert_image_buffer_opt(
                         spot->sheet, spot->row, 0, picture->png.ptr, picture->png.len,
                         &(lxw_image_options){.x_scale = zoom, .y_scale = zoom}));
    spot->row += (lxw_row_t)ceil(picture->height * zoom / ROW_PIXELS);
}

static bool add_block(struct book *book, struct spot *spot, const struct block *block,
                      struct sources *sources, struct error *err)
{
    next_row(spot);
    if (block->title) {
        add_text(book, spot, block->title, STYLE_CAPTION);
        add_text(book, spot, block->origin, block->is_jobs ? STYLE_ORIGIN_JOBS : STYLE_ORIGIN);
    }
    for (size_t i = 0; block->kind == BLOCK_PROSE && i < block->prose.count; i++)
        add_paragraph(book, spot, &block->prose.paragraphs[i], STYLE_WRAPPED);
    if (block->kind == BLOCK_PROSE && block->is_jobs)
        add_text(book, spot, "End of the job's notes", STYLE_ORIGIN_JOBS);
    if (block->kind == BLOCK_PICTURE)
        add_picture(book, spot, &block->picture);
    if (block->kind == BLOCK_GRID) {
        sources->last_grid = &block->grid;
        sources->last_spot = *spot;
        if (block->grid.width > LANDSCAPE_COLUMNS)
            worksheet_set_landscape(spot->sheet);
        book_lines(book, spot, &block->grid, 0, block->grid.line_count);
    }
    if (block->kind == BLOCK_CHART && !add_chart(book, spot, block, sources, err))
        return false;
    if (block->note[0])
        add_text(book, spot, block->note, STYLE_NOTE);
    return true;
}

bool document_sheet_write(struct book *book, struct spot spot, struct error *err)
{
    const struct report_document *document = &book->rendering->document;
    struct sources sources = {0};

    worksheet_gridlines(spot.sheet, LXW_HIDE_ALL_GRIDLINES);
    worksheet_fit_to_pages(spot.sheet, 1, 0);
    book_check(book, worksheet_set_column(spot.sheet, 0, 0, LABEL_WIDTH, NULL));
    book_check(book, worksheet_set_column(spot.sheet, 1, 100, CELL_WIDTH, NULL));
    add_text(book, &spot, document->title, STYLE_TITLE);
    add_text(book, &spot, book->rendering->marking, STYLE_MARKING);
    add_text(book, &spot, document->subtitle, STYLE_NOTE);
    for (size_t i = 0; i < document->warnings.count; i++)
        add_text(book, &spot, document->warnings.at[i].text, STYLE_WARNING);
    for (size_t i = 0; i < document->legend.count; i++)
        add_paragraph(book, &spot, &document->legend.paragraphs[i], STYLE_PANEL);
    for (size_t i = 0; i < document->block_count; i++)
        if (!add_block(book, &spot, &document->blocks[i], &sources, err))
            return false;
    add_entries(book, &spot, "How far this was checked", document->statement, STYLE_PANEL);
    add_entries(book, &spot, "Queries", document->queries, STYLE_QUERY);
    return true;
}
