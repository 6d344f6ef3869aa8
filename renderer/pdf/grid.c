#include "renderer/pdf/grid.h"

#include <math.h>

enum {
    PAD_X = 5,
    PAD_Y = 2,
    LABEL_WIDTH = 90,         /* past this a header wraps */
    TEXT_WIDTH = 190,         /* and past this, a cell */
    ROW_NUMBER_WIDTH = 38,    /* with its padding */
    REPEATED_LINES = 8,       /* a taller header would leave no room for rows */
    KEPT_TOGETHER_LINES = 20, /* a taller row starts where it stands */
    MEASURED_BYTES = 300,
};

struct column {
    size_t index; /* in the grid's rows, or SIZE_MAX for the row's number */
    const char *label;
    bool numeric;
    double width; /* with its padding */
    struct lines header, cell;
};

/* The columns that share a page. */
struct part {
    struct pages *pages;
    struct column *columns;
    size_t count, header_lines;
};

static const char *text_at(const json_t *row, size_t index)
{
    return json_string_value(json_array_get(row, index));
}

/* Setting every cell twice would double the time, so only the likely widest is measured. */
static size_t rough_width(const char *text)
{
    size_t width = 0;

    for (size_t i = 0; text[i] && i < MEASURED_BYTES; i++)
        width += strchr(" .,:;'|!-ijlftrI", text[i]) ? 3 : strchr("mwMW@%", text[i]) ? 9 : 6;
    return width;
}

static struct column measure(struct fonts *fonts, const struct grid *grid, size_t index)
{
    const json_t *about = json_array_get(grid->columns, index), *row;
    struct column column = {
        index, json_get_text(about, "label"), json_get_bool(about, "numeric"), 0, {0}, {0}};
    const char *widest = "";
    size_t i, most = 0;

    json_array_foreach (grid->rows, i, row) {
        size_t width = rough_width(text_at(row, index));

        widest = width > most ? text_at(row, index) : widest;
        most = width > most ? width : most;
    }
    double header = text_width(fonts, column.label, FACE_BOLD, LABEL_WIDTH);
    double total = text_width(fonts, text_at(grid->total, index), FACE_BOLD, TEXT_WIDTH);
    double cell = text_width(fonts, widest, FACE_BODY, TEXT_WIDTH);

    column.width = fmax(fmax(header, total), cell * 1.06) + 2 * PAD_X + 1;
    return column;
}

static void draw_line(const struct part *part, bool is_header, size_t line)
{
    struct pages *pages = part->pages;
    double x = PAGE_MARGIN;

    for (size_t i = 0; i < part->count; i++) {
        const struct column *column = &part->columns[i];
        const struct lines *lines = is_header ? &column->header : &column->cell;

        if (line < lines_count(lines)) {
            double inset =
                column->numeric ? column->width - PAD_X - lines_width(lines, line) : PAD_X;

            lines_draw(lines, line, pages->cairo, x + inset, pages->y);
        }
        x += column->width;
    }
    pages->y += face_leading(FACE_BODY);
}

static void draw_rule(struct pages *pages, enum color color, double thickness)
{
    pages_fill(pages, color, PAGE_MARGIN, pages->y - thickness / 2, page_width(pages->landscape),
               thickness);
}

static void draw_header(const struct part *part)
{
    struct pages *pages = part->pages;
    double leading = face_leading(FACE_BOLD);

    for (size_t line = 0; line < part->header_lines; line++) {
        pages_make_room(pages, leading + 2 * PAD_Y);
        pages_fill(pages, COLOR_TINT, PAGE_MARGIN, pages->y + (line ? PAD_Y : 0),
                   page_width(pages->landscape), leading + 2 * PAD_Y);
        pages->y += line ? 0 : PAD_Y;
        pages_color(pages, COLOR_ACCENT);
        draw_line(part, true, line);
    }
    pages->y += PAD_Y;
    draw_rule(pages, COLOR_ACCENT, 1);
}

static void make_room(const struct part *part, size_t lines)
{
    if (pages_have_room(part->pages, (double)lines * face_leading(FACE_BODY) + 2 * PAD_Y))
        return;
    pages_turn(part->pages, part->pages->landscape);
    if (part->header_lines <= REPEATED_LINES)
        draw_header(part);
}

static size_t set_cell(const struct part *part, struct lines *lines, const struct column *column,
                       const char *text, enum face face)
{
    lines_free(lines);
    *lines = lines_set(part->pages->fonts, text, face, column->width - 2 * PAD_X);
    return lines_count(lines);
}

/* `number` is zero for the total. */
static void draw_row(const struct part *part, const json_t *row, size_t number)
{
    struct pages *pages = part->pages;
    size_t height = 1;
    char counted[24] = "";

    if (number)
        snprintf(counted, sizeof counted, "%zu", number);
    for (struct column *column = part->columns; column < part->columns + part->count; column++) {
        const char *text = column->index == SIZE_MAX ? counted : text_at(row, column->index);
        size_t lines = set_cell(part, &column->cell, column, text, number ? FACE_BODY : FACE_BOLD);

        height = lines > height ? lines : height;
    }
    make_room(part, height <= KEPT_TOGETHER_LINES ? height : 1);
    if (!number)
        draw_rule(pages, COLOR_INK, 0.8);
    pages->y += PAD_Y;
    for (size_t line = 0; line < height; line++) {
        if (height > KEPT_TOGETHER_LINES)
            make_room(part, 1);
        pages_color(pages, COLOR_INK);
        draw_line(part, false, line);
    }
    pages->y += PAD_Y;
    draw_rule(pages, number ? COLOR_RULE : COLOR_INK, number ? 0.4 : 0.8);
}

static void draw_part(struct part *part, const struct grid *grid, const char *heading, double used)
{
    struct pages *pages = part->pages;
    double spare = (page_width(pages->landscape) - used) / (double)part->count;
    struct column *end = part->columns + part->count;
    const json_t *row;
    size_t i;

    part->header_lines = 1;
    for (struct column *column = part->columns; column < end; column++) {
        column->width += spare;
        size_t lines = set_cell(part, &column->header, column, column->label, FACE_BOLD);

        part->header_lines = lines > part->header_lines ? lines : part->header_lines;
    }
    pages_heading(pages, heading);
    draw_header(part);
    json_array_foreach (grid->rows, i, row)
        draw_row(part, row, i + 1);
    if (grid->total)
        draw_row(part, grid->total, 0);
    for (struct column *column = part->columns; column < end; column++) {
        lines_free(&column->header);
        lines_free(&column->cell);
    }
}

/* Each part opens with the row's number and the first column. Those two are written over what lies
 * before the part: columns that are already drawn, or the spare one at `columns[-1]`. */
static void draw_in_parts(struct pages *pages, const struct grid *grid, struct column *columns,
                          size_t count)
{
    const struct column number = {.index = SIZE_MAX, .label = "Row", .width = ROW_NUMBER_WIDTH};
    const struct column lead = columns[0];

    for (size_t first = 1, end; first < count; first = end) {
        double used = number.width + lead.width + columns[first].width;

        for (end = first + 1; end < count && used + columns[end].width <= page_width(true); end++)
            used += columns[end].width;
        struct part part = {pages, &columns[first] - 2, end - first + 2, 0};
        g_autofree char *heading = g_strdup_printf("%s (columns %zu to %zu of %zu)", grid->heading,
                                                   first == 1 ? 1 : first + 1, end, count);

        part.columns[0] = number;
        part.columns[1] = lead;
        draw_part(&part, grid, heading, used);
    }
}

bool grid_draw(struct pages *pages, const struct grid *grid, struct error *err)
{
    size_t count = json_array_size(grid->columns);
    AUTO_FREE struct column *room = calloc(count + 1, sizeof *room);
    double width = 0;

    if (!room)
        return fail_memory(err);
    struct column *columns = room + 1;

    for (size_t i = 0; i < count; i++) {
        columns[i] = measure(pages->fonts, grid, i);
        width += columns[i].width;
    }
    if (width > page_width(false) && !pages->landscape)
        pages_turn(pages, true);
    if (width > page_width(true) && count > 1)
        draw_in_parts(pages, grid, columns, count);
    else
        draw_part(&(struct part){pages, columns, count, 0}, grid, grid->heading, width);
    return true;
}
