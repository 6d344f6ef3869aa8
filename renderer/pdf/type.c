#include "renderer/pdf/type.h"

#include <math.h>

#include "common/base/utf8.h"

/* pango's time grows with the square of a paragraph's length, so it gets one piece at a time. */
enum { PIECE_BYTES = 600 };

double face_leading(enum face face)
{
    static const double leadings[FACE_COUNT] = {12, 12, 17, 27};

    return leadings[face];
}

/* Returns the text that is left. A piece's last line may be unfinished, so it opens the next. */
static struct slice add_piece(struct lines *lines, struct fonts *fonts, struct slice text,
                              double width)
{
    struct slice piece = utf8_head(text, PIECE_BYTES);
    PangoLayout *layout = pango_layout_new(fonts->context);

    g_ptr_array_add(lines->layouts, layout);
    pango_layout_set_font_description(layout, fonts->faces[lines->face]);
    pango_layout_set_attributes(layout, fonts->attributes);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(layout, pango_units_from_double(width));
    pango_layout_set_text(layout, (const char *)piece.ptr, (int)piece.len);
    fonts->missing_glyphs += (size_t)pango_layout_get_unknown_glyphs_count(layout);
    for (GSList *item = pango_layout_get_lines_readonly(layout); item; item = item->next) {
        PangoLayoutLine *line = item->data;

        if (!item->next && piece.len < text.len && line->start_index > 0)
            return slice_skip(text, (size_t)line->start_index);
        g_ptr_array_add(lines->lines, line);
    }
    return slice_skip(text, piece.len);
}

static struct lines no_lines(enum face face)
{
    return (struct lines){g_ptr_array_new(), g_ptr_array_new_with_free_func(g_object_unref), face};
}

struct lines lines_set(struct fonts *fonts, const char *text, enum face face, double width)
{
    struct lines lines = no_lines(face);

    for (struct slice rest = slice_text(text); rest.len;)
        rest = add_piece(&lines, fonts, rest, width);
    return lines;
}

void lines_free(struct lines *lines)
{
    g_clear_pointer(&lines->lines, g_ptr_array_unref);
    g_clear_pointer(&lines->layouts, g_ptr_array_unref);
}

size_t lines_count(const struct lines *lines)
{
    return lines->lines ? lines->lines->len : 0;
}

double lines_width(const struct lines *lines, size_t index)
{
    PangoRectangle box;

    pango_layout_line_get_extents(lines->lines->pdata[index], NULL, &box);
    return pango_units_to_double(box.width);
}

void lines_draw(const struct lines *lines, size_t index, cairo_t *cairo, double x, double y)
{
    cairo_move_to(cairo, x, y + face_leading(lines->face) * 0.76);
    pango_cairo_show_layout_line(cairo, lines->lines->pdata[index]);
}

double text_width(struct fonts *fonts, const char *text, enum face face, double most)
{
    AUTO_LINES struct lines lines = no_lines(face);
    double width = 0;

    add_piece(&lines, fonts, slice_text(text), most);
    for (size_t i = 0; i < lines_count(&lines); i++)
        width = fmax(width, lines_width(&lines, i));
    return width;
}
