#include "renderer/pdf/type.h"

#include <math.h>

#include "common/base/utf8.h"

/* pango's time grows with the square of a paragraph's length, so it gets one piece at a time. */
enum { PIECE_BYTES = 600 };

double face_leading(enum face face)
{
    static const double leadings[FACE_COUNT] = {12, 12, 9.5, 9.5, 11, 15, 14, 18, 24};

    return leadings[face];
}

/* The runs of a text that are not yet set, and how far into the first of them it stands. */
struct pending {
    const struct run *run, *end;
    size_t offset;
};

static void add_attribute(PangoAttrList *list, PangoAttribute *attribute, size_t start, size_t end)
{
    attribute->start_index = (guint)start;
    attribute->end_index = (guint)end;
    pango_attr_list_insert(list, attribute);
}

static PangoAttribute *colored(PangoAttribute *(*make)(guint16, guint16, guint16), enum color color)
{
    return make((guint16)((color >> 16) * 257), (guint16)((color >> 8 & 0xFF) * 257),
                (guint16)((color & 0xFF) * 257));
}

static void style_run(PangoAttrList *list, const struct run *run, size_t start, size_t end)
{
    bool is_jobs = run->mark == MARK_JOBS;

    if (run->is_bold || run->mark)
        add_attribute(list, pango_attr_weight_new(PANGO_WEIGHT_BOLD), start, end);
    if (run->is_italic)
        add_attribute(list, pango_attr_style_new(PANGO_STYLE_ITALIC), start, end);
    if (run->is_code) {
        add_attribute(list, pango_attr_family_new(CODE_FAMILIES), start, end);
        add_attribute(list, pango_attr_scale_new(0.9), start, end);
    }
    if (!run->mark)
        return;
    add_attribute(list,
                  colored(pango_attr_foreground_new, is_jobs ? COLOR_WARNING : COLOR_COMPUTED),
                  start, end);
    add_attribute(
        list,
        colored(pango_attr_background_new, is_jobs ? COLOR_WARNING_TINT : COLOR_COMPUTED_TINT),
        start, end);
    if (is_jobs)
        add_attribute(list, pango_attr_underline_new(PANGO_UNDERLINE_LOW), start, end);
    /* A figure that broke after its minus sign would read as another. */
    if (!strchr(run->text, ' '))
        add_attribute(list, pango_attr_allow_breaks_new(false), start + 1, end);
}

static void style_piece(PangoLayout *layout, const struct fonts *fonts, struct pending runs)
{
    PangoAttrList *list = pango_attr_list_copy(fonts->attributes);

    for (size_t start = 0; runs.run < runs.end && start < PIECE_BYTES;
         runs.run++, runs.offset = 0) {
        size_t end = start + strlen(runs.run->text) - runs.offset;

        style_run(list, runs.run, start, end);
        start = end;
    }
    pango_layout_set_attributes(layout, list);
    pango_attr_list_unref(list);
}

/* Returns the text that is left. A piece's last line may be unfinished, so it opens the next. */
static struct slice add_piece(struct lines *lines, struct fonts *fonts, struct slice text,
                              struct pending runs, double width)
{
    struct slice piece = utf8_head(text, PIECE_BYTES);
    PangoLayout *layout = pango_layout_new(fonts->context);

    g_ptr_array_add(lines->layouts, layout);
    pango_layout_set_font_description(layout, fonts->faces[lines->face]);
    if (runs.run)
        style_piece(layout, fonts, runs);
    else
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

struct lines lines_set(struct fonts *fonts, struct slice text, enum face face, double width)
{
    struct lines lines = no_lines(face);

    while (text.len)
        text = add_piece(&lines, fonts, text, (struct pending){0}, width);
    return lines;
}

struct lines lines_set_runs(struct fonts *fonts, const struct run *runs, size_t count,
                            enum face face, double width)
{
    struct lines lines = no_lines(face);
    struct pending pending = {runs, runs + count, 0};
    g_autoptr(GString) joined = g_string_new("");

    for (size_t i = 0; i < count; i++)
        g_string_append(joined, runs[i].text);
    for (struct slice text = slice_text(joined->str); text.len;) {
        struct slice rest = add_piece(&lines, fonts, text, pending, width);

        pending.offset += text.len - rest.len;
        while (pending.run < pending.end && pending.offset >= strlen(pending.run->text))
            pending.offset -= strlen(pending.run++->text);
        text = rest;
    }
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

double text_width(struct fonts *fonts, struct slice text, enum face face, double most)
{
    AUTO_LINES struct lines lines = no_lines(face);
    double width = 0;

    if (text.len)
        add_piece(&lines, fonts, text, (struct pending){0}, most);
    for (size_t i = 0; i < lines_count(&lines); i++)
        width = fmax(width, lines_width(&lines, i));
    return width;
}
