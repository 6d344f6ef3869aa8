/* poppler gives a page's text only as a selection between two points. Its own choice of points
 * loses text at the page's edge, and nearly all of a page that mostly runs right to left. */
#include "validators/pdftext/characters.h"

#include <math.h>

#include "common/base/slice.h"

#define FAR 1e9 /* points: beyond any page */

void characters_free(struct characters *page)
{
    g_free(page->codes);
    g_free(page->boxes);
}

double box_distance(const PopplerRectangle *a, const PopplerRectangle *b)
{
    return fmax(
        fmax(fmin(b->x1, b->x2) - fmax(a->x1, a->x2), fmin(a->x1, a->x2) - fmax(b->x1, b->x2)),
        fmax(fmin(b->y1, b->y2) - fmax(a->y1, a->y2), fmin(a->y1, a->y2) - fmax(b->y1, b->y2)));
}

double box_height(const PopplerRectangle *box)
{
    return fmax(fabs(box->x2 - box->x1), fabs(box->y2 - box->y1));
}

bool follows_gap(const struct characters *page, size_t at, double width)
{
    return at > 0 && page->codes[at] > ' ' && page->codes[at - 1] > ' ' &&
           box_distance(&page->boxes[at - 1], &page->boxes[at]) >
               width * box_height(&page->boxes[at]);
}

/* poppler puts these around each word that runs right to left, and gives them no box. */
static glong drop_embeddings(gunichar *codes, glong count)
{
    enum { LEFT_TO_RIGHT_EMBEDDING = 0x202A, POP_DIRECTIONAL_FORMATTING = 0x202C };
    glong kept = 0;

    for (glong i = 0; i < count; i++)
        if (codes[i] < LEFT_TO_RIGHT_EMBEDDING || codes[i] > POP_DIRECTIONAL_FORMATTING)
            codes[kept++] = codes[i];
    return kept;
}

/* From the top right to the left end of the last line. */
static PopplerRectangle right_to_left_area(PopplerPage *page)
{
    const double scale = 100;
    PopplerRectangle last = {FAR, FAR, FAR, FAR};
    cairo_region_t *region =
        poppler_page_get_selected_region(page, scale, POPPLER_SELECTION_LINE, &last);
    cairo_rectangle_int_t line;

    cairo_region_get_extents(region, &line);
    cairo_region_destroy(region);
    return (PopplerRectangle){FAR, -FAR, line.x / scale, (line.y + line.height / 2.0) / scale};
}

static void append(struct characters *to, gunichar code, PopplerRectangle box)
{
    to->codes[to->count] = code;
    to->boxes[to->count++] = box;
}

/* The words of one line, last first. poppler's spaces are misplaced here, so they are set anew. */
static void append_reversed(struct characters *to, const struct characters *from, size_t first,
                            size_t end)
{
    for (size_t line_start = to->count; end > first;) {
        size_t start = end - 1;

        if (from->codes[start] == ' ') {
            end--;
            continue;
        }
        while (start > first && from->codes[start - 1] != ' ' &&
               !follows_gap(from, start, NARROWEST_GAP))
            start--;
        const PopplerRectangle *box = &from->boxes[start];

        if (to->count > line_start &&
            box_distance(&to->boxes[to->count - 1], box) < SURE_GAP * box_height(box))
            append(to, ' ', *box);
        for (size_t at = start; at < end; at++)
            append(to, from->codes[at], from->boxes[at]);
        end = start;
    }
}

/* On such a page poppler reverses every line, and so the groups of a number too. */
static void order_from_left(struct characters *page)
{
    struct characters ordered = {g_new(gunichar, 2 * page->count + 1),
                                 g_new(PopplerRectangle, 2 * page->count + 1), 0};

    for (size_t start = 0, end = 0; start < page->count; start = ++end) {
        while (end < page->count && page->codes[end] != '\n')
            end++;
        append_reversed(&ordered, page, start, end);
        append(&ordered, '\n', page->boxes[start]);
    }
    characters_free(page);
    *page = ordered;
}

bool characters_read(PopplerPage *source, struct characters *out)
{
    PopplerRectangle whole = {-FAR, -FAR, FAR, FAR}, mirrored = right_to_left_area(source);
    g_autofree char *text = poppler_page_get_text_for_area(source, &whole);
    g_autofree char *other = poppler_page_get_text_for_area(source, &mirrored);
    bool is_mirrored = slice_text(other).len > slice_text(text).len;
    guint box_count = 0;
    glong count = 0;

    out->codes = g_utf8_to_ucs4_fast(is_mirrored ? other : text ? text : "", -1, &count);
    if (poppler_page_get_text_layout_for_area(source, is_mirrored ? &mirrored : &whole, &out->boxes,
                                              &box_count))
        out->count = box_count;
    /* The text is a C string, so a character with the code zero would cut the rest off. */
    if ((glong)out->count != count && (glong)out->count != drop_embeddings(out->codes, count))
        return false;
    if (is_mirrored)
        order_from_left(out);
    return true;
}
