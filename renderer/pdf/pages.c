#include "renderer/pdf/pages.h"

#include <cairo-pdf.h>

enum { TOP = 54, BOTTOM = 52, MARKING_TOP = 22, FOOTER_TOP = 36, ELLIPSIS_WIDTH = 10 };
enum { BAR_WIDTH = 2, TINT_INSET = 10, BLOCK_GAP = 16 };

static double page_height(const struct pages *pages)
{
    return pages->landscape ? PAGE_SHORT_SIDE : PAGE_LONG_SIDE;
}

double pages_full_height(const struct pages *pages)
{
    return page_height(pages) - TOP - BOTTOM;
}

void pages_color(const struct pages *pages, enum color color)
{
    cairo_set_source_rgb(pages->cairo, (color >> 16) / 255.0, (color >> 8 & 0xFF) / 255.0,
                         (color & 0xFF) / 255.0);
}

void pages_fill(const struct pages *pages, enum color color, double x, double y, double width,
                double height)
{
    pages_color(pages, color);
    cairo_rectangle(pages->cairo, x, y, width, height);
    cairo_fill(pages->cairo);
}

void pages_label(const struct pages *pages, const char *text, enum face face, double x, double y,
                 double width, double align)
{
    AUTO_LINES struct lines lines =
        lines_set(pages->fonts, slice_text(text), face, width - ELLIPSIS_WIDTH);

    if (!lines_count(&lines))
        return;
    double used = lines_width(&lines, 0), left = x + (width - used) * align;

    lines_draw(&lines, 0, pages->cairo, left, y);
    if (lines_count(&lines) > 1) {
        AUTO_LINES struct lines ellipsis = lines_set(pages->fonts, SLICE("…"), face, width);

        lines_draw(&ellipsis, 0, pages->cairo, left + used, y);
    }
}

static void begin_page(struct pages *pages)
{
    double width = page_width(pages->landscape), footer = page_height(pages) - FOOTER_TOP;
    char number[32];

    cairo_pdf_surface_set_size(cairo_get_target(pages->cairo), width + 2 * PAGE_MARGIN,
                               page_height(pages));
    snprintf(number, sizeof number, "Page %u", ++pages->number);
    pages_fill(pages, COLOR_RULE, PAGE_MARGIN, footer - 4, width, 0.5);
    pages_color(pages, COLOR_WARNING);
    pages_label(pages, pages->rendering->marking, FACE_BOLD, PAGE_MARGIN, MARKING_TOP, width, 0.5);
    pages_color(pages, COLOR_SOFT);
    pages_label(pages, pages->rendering->document.title, FACE_BODY, PAGE_MARGIN, footer,
                width * 0.8, 0);
    pages_label(pages, number, FACE_BODY, PAGE_MARGIN, footer, width, 1);
    pages->y = TOP;
}

static cairo_status_t on_bytes(void *out, const unsigned char *bytes, unsigned len)
{
    writer_add(out, slice_of(bytes, len));
    return CAIRO_STATUS_SUCCESS;
}

struct pages pages_open(const struct rendering *rendering, bool landscape)
{
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(on_bytes, rendering->out,
                                                                   PAGE_SHORT_SIDE, PAGE_LONG_SIDE);
    struct pages pages = {
        .rendering = rendering, .fonts = rendering->fonts, .landscape = landscape};

    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, rendering->document.title);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Lazaret");
    /* cairo stamps the present unless it is told a time. */
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATE_DATE, "2000-01-01T00:00:00Z");
    pages.cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    begin_page(&pages);
    return pages;
}

bool pages_close(struct pages *pages, struct error *err)
{
    cairo_surface_t *surface = cairo_get_target(pages->cairo);
    cairo_status_t status = cairo_status(pages->cairo);

    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_destroy(TAKE(pages->cairo));
    return status == CAIRO_STATUS_SUCCESS ||
           fail(err, "cannot write the PDF: %s", cairo_status_to_string(status));
}

void pages_turn(struct pages *pages, bool landscape)
{
    cairo_show_page(pages->cairo);
    pages->landscape = landscape;
    begin_page(pages);
}

bool pages_have_room(const struct pages *pages, double height)
{
    return pages->y + height <= page_height(pages) - BOTTOM;
}

void pages_make_room(struct pages *pages, double height)
{
    if (!pages_have_room(pages, height) && pages->y > TOP)
        pages_turn(pages, pages->landscape);
}

void pages_skip(struct pages *pages, double height)
{
    if (pages->y > TOP)
        pages->y += height;
}

/* A little taller than asked, so that no seam shows before the next. */
static void tint(const struct pages *pages, struct setting setting, double height)
{
    if (setting.tint != COLOR_NONE)
        pages_fill(pages, setting.tint, PAGE_MARGIN, pages->y, page_width(pages->landscape),
                   height + 0.7);
    if (setting.bar != COLOR_NONE)
        pages_fill(pages, setting.bar, PAGE_MARGIN, pages->y, BAR_WIDTH, height + 0.7);
}

void pages_pad(struct pages *pages, struct setting setting, double height)
{
    tint(pages, setting, height);
    pages->y += height;
}

void pages_lines(struct pages *pages, const struct lines *lines, struct setting setting)
{
    double leading = face_leading(lines->face);

    for (size_t next = 0; next < lines_count(lines);) {
        size_t count = 1;

        pages_make_room(pages, leading);
        while (next + count < lines_count(lines) &&
               pages_have_room(pages, (double)(count + 1) * leading))
            count++;
        tint(pages, setting, (double)count * leading);
        for (; count; count--) {
            pages_color(pages, setting.color);
            lines_draw(lines, next++, pages->cairo, PAGE_MARGIN + setting.indent, pages->y);
            pages->y += leading;
        }
    }
}

void pages_paragraph(struct pages *pages, const char *text, enum face face, struct setting setting)
{
    double inset = setting.indent + (setting.tint == COLOR_NONE ? 0 : TINT_INSET);
    AUTO_LINES struct lines lines =
        lines_set(pages->fonts, slice_text(text), face, page_width(pages->landscape) - inset);

    pages_lines(pages, &lines, setting);
}

void pages_caption(struct pages *pages, const struct block *block, const char *title,
                   double following)
{
    double width = page_width(pages->landscape), leading = face_leading(FACE_CAPTION);
    AUTO_LINES struct lines origin =
        lines_set(pages->fonts, slice_text(block->origin), FACE_SMALL, width);
    double taken = lines_width(&origin, 0) + 8, left = PAGE_MARGIN + width - taken;
    AUTO_LINES struct lines lines =
        lines_set(pages->fonts, slice_text(title), FACE_CAPTION, width - taken - 10);

    pages_skip(pages, BLOCK_GAP);
    pages_make_room(pages, (double)lines_count(&lines) * leading + 5 + following);
    pages_fill(pages, block->is_jobs ? COLOR_WARNING_TINT : COLOR_COMPUTED_TINT, left, pages->y + 2,
               taken, 11.5);
    pages_color(pages, block->is_jobs ? COLOR_WARNING : COLOR_COMPUTED);
    lines_draw(&origin, 0, pages->cairo, left + 4, pages->y + 3);
    pages_lines(pages, &lines, PLAIN(COLOR_INK));
    pages->y += 5;
}
