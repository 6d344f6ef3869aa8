/* poppler puts a space only between words that it takes for one phrase, and nothing at all between
 * the cells of a row. It also gives each character's box, and those show where the gaps are,
 * and which lines belong to one cell. */
#include "validators/pdftext/page_text.h"

#include <math.h>

#include "common/wire/text.h"
#include "validators/pdftext/characters.h"

#define TIGHT_LEADING 0.5 /* of a line's height, between two lines of one cell */

#define UNLIKE 1.02 /* the ratio of two spaces that are not the same space */
enum { NEARBY_PIECES = 64 };

/* Of the space at this position, or zero. */
static double width_of_space(const struct characters *page, size_t at)
{
    return at > 0 && at < page->count - 1 && page->codes[at] == ' '
               ? box_distance(&page->boxes[at - 1], &page->boxes[at + 1])
               : 0;
}

static double next_space(const struct characters *page, size_t at, size_t step)
{
    for (at += step; at < page->count && page->codes[at] != '\n'; at += step)
        if (page->codes[at] == ' ')
            return width_of_space(page, at);
    return 0;
}

static bool are_alike(double a, double b)
{
    return fmax(a, b) < UNLIKE * fmin(a, b);
}

/* The groups of one number are evenly spaced. An odd gap between digits may be a cell's edge. */
static bool is_odd_space(const struct characters *page, size_t at)
{
    double width = width_of_space(page, at);

    if (width <= 0 || !g_unichar_isdigit(page->codes[at - 1]) ||
        !g_unichar_isdigit(page->codes[at + 1]))
        return false;
    double before = next_space(page, at, (size_t)-1), after = next_space(page, at, 1);

    return before + after > 0 && !are_alike(width, before) && !are_alike(width, after);
}

/* The part of a line between two gaps. */
struct piece {
    size_t start, end;
    char ending; /* a tab or a line end */
    bool is_whole_line, is_written;
};

static GArray *cut_pieces(const struct characters *page)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    bool starts_line = true;

    for (size_t at = 0, start = 0; at <= page->count; at++) {
        bool ends_line = at == page->count || page->codes[at] == '\n';

        if (!ends_line && !follows_gap(page, at, SURE_GAP))
            continue;
        struct piece piece = {start, at, ends_line ? '\n' : '\t', starts_line && ends_line, false};

        g_array_append_val(pieces, piece);
        starts_line = ends_line;
        start = at + ends_line;
    }
    return pieces;
}

/* Whether `below` is a line by itself, just under `above`: the rest of a cell that wrapped. */
static bool continues(const struct characters *page, const struct piece *above,
                      const struct piece *below)
{
    if (!below->is_whole_line || above->start == above->end || below->start == below->end)
        return false;
    const PopplerRectangle *a = &page->boxes[above->start], *b = &page->boxes[below->start];
    double left = fmax(a->x1, b->x1);
    double right = fmin(page->boxes[above->end - 1].x2, page->boxes[below->end - 1].x2);

    return left < right && fabs(b->y1 - a->y2) < TIGHT_LEADING * box_height(a);
}

static void write_piece(const struct characters *page, const struct piece *piece,
                        struct writer *out)
{
    for (size_t at = piece->start; at < piece->end; at++) {
        char bytes[6];

        if (at > piece->start &&
            (follows_gap(page, at, NARROWEST_GAP) || is_odd_space(page, at - 1)))
            writer_add(out, SLICE(TEXT_SEAM));
        writer_add(out, slice_of(bytes, (size_t)g_unichar_to_utf8(page->codes[at], bytes)));
    }
}

/* Writes a piece and the rest of its cell, which poppler may give after the cell's neighbours. */
static void write_cell(const struct characters *page, GArray *pieces, size_t first,
                       struct writer *out)
{
    struct piece *all = &g_array_index(pieces, struct piece, 0);

    for (size_t at = first, next = first; next < pieces->len && next <= at + NEARBY_PIECES;
         next++) {
        if (all[next].is_written || (next != first && !continues(page, &all[at], &all[next])))
            continue;
        if (next != first)
            writer_add_byte(out, '\n');
        at = next;
        all[at].is_written = true;
        write_piece(page, &all[at], out);
    }
    writer_add_byte(out, (uint8_t)all[first].ending);
}

enum page_text page_text_write(PopplerPage *source, struct writer *out)
{
    AUTO_CHARACTERS struct characters page = {0};

    if (!characters_read(source, &page))
        return PAGE_UNREADABLE;
    g_autoptr(GArray) pieces = cut_pieces(&page);

    for (size_t i = 0; i < pieces->len; i++)
        if (!g_array_index(pieces, struct piece, i).is_written)
            write_cell(&page, pieces, i, out);
    for (size_t at = 0; at < page.count; at++)
        if (page.codes[at] > ' ')
            return PAGE_WRITTEN;
    return PAGE_BLANK;
}
