#include "renderer/pdf/columns.h"

#include <math.h>

enum {
    LABEL_WIDTH = 70,         /* past this a header wraps where room is short */
    TEXT_WIDTH = 230,         /* past this any text wraps */
    AFTER_NUMBER = 8,         /* keeps text clear of a number that ends just before it */
    ROW_NUMBER_WIDTH = 32,    /* with its padding */
    REPEATED_LINES = 8,       /* a taller header would leave no room for rows */
    KEPT_TOGETHER_LINES = 20, /* a taller row starts where it stands */
    KEPT_TOGETHER_ROWS = 14,  /* a longer grid does too */
    MEASURED_BYTES = 300,
};

static const struct size {
    enum face plain, bold;
    double pad_x, pad_y;
    double tight; /* past this a cell wraps where room is short */
} usual = {FACE_BODY, FACE_BOLD, 5, 2, 105}, small = {FACE_SMALL, FACE_SMALL_BOLD, 2.2, 2, 62};

struct track {
    size_t index; /* of the grid's column, or SIZE_MAX for the line's number */
    const char *label;
    bool is_numeric;
    double width, least; /* with its padding and indent */
    double indent;
    struct lines header, cell;
};

/* A grid on its way to the page. */
struct sheet {
    struct fonts *fonts;
    const struct grid *grid;
    size_t line_count;
    const struct size *size;
    struct track *tracks; /* with a spare one before the first */
    double least;         /* of all its tracks */
    struct buffer scratch;
};

static void sheet_free(struct sheet *sheet)
{
    g_free(sheet->tracks - 1);
    buffer_free(&sheet->scratch);
}

static struct slice text_at(struct sheet *sheet, struct line line, size_t index)
{
    return value_spell(&sheet->grid->columns[index], &line.values[index], &sheet->scratch);
}

/* Setting every cell twice would double the time, so only the likely widest is measured. */
static size_t rough_width(struct slice text, bool is_bold)
{
    size_t width = 0;

    for (size_t i = 0; i < text.len && i < MEASURED_BYTES; i++)
        width += strchr(" .,:;'|!-ijlftrI", text.ptr[i]) ? 3
                 : strchr("mwMW@%", text.ptr[i])         ? 9
                                                         : 6;
    return width * (is_bold ? 107 : 100);
}

static void measure_track(struct sheet *sheet, struct track *track, size_t widest)
{
    const struct size *size = sheet->size;
    struct slice label = slice_text(track->label);
    double header = text_width(sheet->fonts, label, size->bold, TEXT_WIDTH);
    double wrapped = strchr(track->label, ' ')
                         ? text_width(sheet->fonts, label, size->bold, LABEL_WIDTH)
                         : header;
    double cell = 0, tight = 0;

    if (sheet->line_count) {
        struct line line = grid_line(sheet->grid, widest);
        struct slice text = text_at(sheet, line, track->index);
        bool can_wrap = slice_find(text, SLICE(" ")) != SLICE_NOWHERE;

        cell = text_width(sheet->fonts, text, line.role ? size->bold : size->plain,
                          TEXT_WIDTH * (track->is_numeric ? 1.3 : 1)) *
               (track->is_numeric ? 1.02 : 1.06);
        tight = can_wrap ? fmin(cell, size->tight) : cell;
    }
    if (track->index && track[-1].is_numeric && !track->is_numeric)
        track->indent = AFTER_NUMBER;
    track->width = fmax(header, cell) + 2 * size->pad_x + track->indent + 1;
    track->least = fmax(wrapped, tight) + 2 * size->pad_x + track->indent + 1;
    sheet->least += track->least;
}

static void measure(struct sheet *sheet, const struct size *size)
{
    const struct grid *grid = sheet->grid;
    g_autofree size_t *widest = g_new0(size_t, grid->width);
    g_autofree size_t *most = g_new0(size_t, grid->width);

    for (size_t at = 0; at < sheet->line_count; at++) {
        struct line line = grid_line(grid, at);

        for (size_t i = 0; i < grid->width; i++) {
            size_t width = rough_width(text_at(sheet, line, i), line.role);

            widest[i] = width > most[i] ? at : widest[i];
            most[i] = MAX(width, most[i]);
        }
    }
    sheet->size = size;
    sheet->least = 0;
    for (size_t i = 0; i < grid->width; i++) {
        sheet->tracks[i] = (struct track){i, grid->columns[i].label,
                                          .is_numeric = column_is_numeric(&grid->columns[i])};
        measure_track(sheet, &sheet->tracks[i], widest[i]);
    }
}

/* In the usual size if that fits the page. */
static struct sheet sheet_of(struct fonts *fonts, const struct grid *grid, size_t line_count,
                             bool landscape)
{
    struct sheet sheet = {fonts, grid, line_count,
                          .tracks = g_new0(struct track, grid->width + 1) + 1,
                          .scratch = buffer_new(SPELL_MAX_BYTES)};

    measure(&sheet, &usual);
    if (sheet.least > page_width(landscape))
        measure(&sheet, &small);
    return sheet;
}

bool columns_need_landscape(struct fonts *fonts, const struct grid *grid)
{
    AUTO(sheet_free) struct sheet sheet = sheet_of(fonts, grid, grid->line_count, false);

    return sheet.least > page_width(false);
}

/* The tracks that share a page. */
struct part {
    struct pages *pages;
    struct sheet *sheet;
    struct track *tracks, *end;
    size_t header_lines;
};

static double height_of(const struct part *part, size_t lines)
{
    return (double)lines * face_leading(part->sheet->size->plain) + 2 * part->sheet->size->pad_y;
}

static void draw_line(const struct part *part, bool is_header, size_t line)
{
    const struct size *size = part->sheet->size;
    struct pages *pages = part->pages;
    double x = PAGE_MARGIN;

    for (const struct track *track = part->tracks; track < part->end; track++) {
        const struct lines *lines = is_header ? &track->header : &track->cell;

        x += track->width;
        if (line >= lines_count(lines))
            continue;
        double inset = track->is_numeric ? track->width - size->pad_x - lines_width(lines, line)
                                         : size->pad_x + track->indent;

        lines_draw(lines, line, pages->cairo, x - track->width + inset, pages->y);
    }
    pages->y += face_leading(size->plain);
}

static void draw_rule(struct pages *pages, enum color color, double thickness)
{
    pages_fill(pages, color, PAGE_MARGIN, pages->y - thickness / 2, page_width(pages->landscape),
               thickness);
}

static void draw_header(const struct part *part)
{
    struct pages *pages = part->pages;
    double pad = part->sheet->size->pad_y;

    for (size_t line = 0; line < part->header_lines; line++) {
        pages_make_room(pages, height_of(part, 1));
        pages_fill(pages, COLOR_TINT, PAGE_MARGIN, pages->y + (line ? pad / 2 : 0),
                   page_width(pages->landscape), height_of(part, 1) - (line ? pad * 1.5 : 0));
        pages->y += line ? 0 : pad;
        pages_color(pages, COLOR_ACCENT);
        draw_line(part, true, line);
    }
    pages->y += pad;
    draw_rule(pages, COLOR_ACCENT, 1);
}

static void make_room(const struct part *part, size_t lines)
{
    if (pages_have_room(part->pages, height_of(part, lines)))
        return;
    pages_turn(part->pages, part->pages->landscape);
    if (part->header_lines <= REPEATED_LINES)
        draw_header(part);
}

static size_t set_cell(const struct sheet *sheet, struct lines *lines, const struct track *track,
                       struct slice text, bool is_bold)
{
    lines_free(lines);
    *lines = lines_set(sheet->fonts, text, is_bold ? sheet->size->bold : sheet->size->plain,
                       track->width - track->indent - 2 * sheet->size->pad_x);
    return lines_count(lines);
}

static void draw_row(const struct part *part, size_t index)
{
    struct pages *pages = part->pages;
    struct sheet *sheet = part->sheet;
    struct line line = grid_line(sheet->grid, index);
    size_t height = 1;
    char number[24] = "";

    if (line.role == LINE_ROW)
        snprintf(number, sizeof number, "%zu", index + 1);
    for (struct track *track = part->tracks; track < part->end; track++) {
        struct slice text =
            track->index == SIZE_MAX ? slice_text(number) : text_at(sheet, line, track->index);
        size_t lines = set_cell(sheet, &track->cell, track, text, line.role);

        height = MAX(lines, height);
    }
    make_room(part, height <= KEPT_TOGETHER_LINES ? height : 1);
    if (line.role == LINE_SUBTOTAL && height <= KEPT_TOGETHER_LINES)
        pages_fill(pages, COLOR_TINT, PAGE_MARGIN, pages->y, page_width(pages->landscape),
                   height_of(part, height));
    if (line.role == LINE_TOTAL)
        draw_rule(pages, COLOR_INK, 0.8);
    pages->y += sheet->size->pad_y;
    for (size_t at = 0; at < height; at++) {
        if (height > KEPT_TOGETHER_LINES)
            make_room(part, 1);
        pages_color(pages, COLOR_INK);
        draw_line(part, false, at);
    }
    pages->y += sheet->size->pad_y;
    draw_rule(pages, line.role == LINE_TOTAL ? COLOR_INK : COLOR_RULE,
              line.role == LINE_TOTAL ? 0.8 : 0.4);
}

/* Spare room goes first to the text that would wrap, and then to all alike. */
static void share_width(const struct part *part)
{
    double room = page_width(part->pages->landscape), width = 0, least = 0;

    for (const struct track *track = part->tracks; track < part->end; track++) {
        width += track->width;
        least += track->least;
    }
    for (struct track *track = part->tracks; track < part->end; track++)
        if (width <= room)
            track->width += (room - width) / (double)(part->end - part->tracks);
        else if (width > least)
            track->width = track->least +
                           (track->width - track->least) * fmax(room - least, 0) / (width - least);
}

static void draw_part(struct part *part, const struct block *block, const char *title)
{
    size_t line_count = part->sheet->line_count;

    share_width(part);
    part->header_lines = 1;
    for (struct track *track = part->tracks; track < part->end; track++) {
        size_t lines = set_cell(part->sheet, &track->header, track, slice_text(track->label), true);

        part->header_lines = MAX(lines, part->header_lines);
    }
    pages_caption(part->pages, block, title,
                  height_of(part, 1) *
                      (double)(2 + (line_count <= KEPT_TOGETHER_ROWS ? line_count : 4)));
    draw_header(part);
    for (size_t i = 0; i < line_count; i++)
        draw_row(part, i);
    for (struct track *track = part->tracks; track < part->end; track++) {
        lines_free(&track->header);
        lines_free(&track->cell);
    }
}

/* Each part opens with the line's number and the first column. Those two are written over what
 * lies before the part: tracks that are already drawn, or the spare one. */
static void draw_in_parts(struct pages *pages, struct sheet *sheet, const struct block *block)
{
    const struct track number = {SIZE_MAX, "Row", .width = ROW_NUMBER_WIDTH,
                                 .least = ROW_NUMBER_WIDTH};
    struct track *tracks = sheet->tracks;
    const struct track lead = tracks[0];
    size_t count = sheet->grid->width;
    double repeated = number.least + lead.least, rest = sheet->least - lead.least;
    /* The parts are about equal, so that the last is not one lone column. */
    double even = repeated + rest / ceil(rest / (page_width(true) - repeated));

    for (size_t first = 1, end; first < count; first = end) {
        double used = repeated + tracks[first].least;

        for (end = first + 1;
             end < count && used < even && used + tracks[end].least <= page_width(true); end++)
            used += tracks[end].least;
        struct part part = {pages, sheet, &tracks[first] - 2, &tracks[end], 0};
        g_autofree char *title = g_strdup_printf("%s (columns %zu to %zu of %zu)", block->title,
                                                 first == 1 ? 1 : first + 1, end, count);

        part.tracks[0] = number;
        part.tracks[1] = lead;
        draw_part(&part, block, title);
    }
}

void columns_draw(struct pages *pages, const struct block *block, size_t line_count)
{
    const struct grid *grid = &block->grid;
    AUTO(sheet_free)
    struct sheet sheet = sheet_of(pages->fonts, grid, line_count, pages->landscape);

    if (sheet.least > page_width(false) && !pages->landscape) {
        pages_turn(pages, true);
        sheet_free(&sheet);
        sheet = sheet_of(pages->fonts, grid, line_count, true);
    }
    if (sheet.least > page_width(true) && grid->width > 1)
        draw_in_parts(pages, &sheet, block);
    else
        draw_part(&(struct part){pages, &sheet, sheet.tracks, sheet.tracks + grid->width, 0}, block,
                  block->title);
}
