#include "renderer/pdf/pages.h"

#include <cairo-pdf.h>

enum { TOP = 54, BOTTOM = 52, MARKING_TOP = 22, FOOTER_TOP = 36, ELLIPSIS_WIDTH = 10 };

static double page_height(const struct pages *pages)
{
    return pages->landscape ? PAGE_SHORT_SIDE : PAGE_LONG_SIDE;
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
    AUTO_LINES struct lines lines = lines_set(pages->fonts, text, face, width - ELLIPSIS_WIDTH);

    if (!lines_count(&lines))
        return;
    double used = lines_width(&lines, 0), left = x + (width - used) * align;

    lines_draw(&lines, 0, pages->cairo, left, y);
    if (lines_count(&lines) > 1) {
        AUTO_LINES struct lines ellipsis = lines_set(pages->fonts, "…", face, width);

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
    pages_label(pages, json_get_text(pages->rendering->overview, "title"), FACE_BODY, PAGE_MARGIN,
                footer, width * 0.8, 0);
    pages_label(pages, number, FACE_BODY, PAGE_MARGIN, footer, width, 1);
    pages->y = TOP;
}

static cairo_status_t on_bytes(void *out, const unsigned char *bytes, unsigned len)
{
    writer_add(out, slice_of(bytes, len));
    return CAIRO_STATUS_SUCCESS;
}

struct pages pages_open(const struct rendering *rendering)
{
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(on_bytes, rendering->out,
                                                                   PAGE_SHORT_SIDE, PAGE_LONG_SIDE);
    struct pages pages = {.rendering = rendering, .fonts = rendering->fonts};

    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE,
                                   json_get_text(rendering->overview, "title"));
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

void pages_paragraph(struct pages *pages, const char *text, enum face face, enum color color,
                     double indent)
{
    AUTO_LINES struct lines lines =
        lines_set(pages->fonts, text, face, page_width(pages->landscape) - indent);

    for (size_t i = 0; i < lines_count(&lines); i++) {
        pages_make_room(pages, face_leading(face));
        pages_color(pages, color);
        lines_draw(&lines, i, pages->cairo, PAGE_MARGIN + indent, pages->y);
        pages->y += face_leading(face);
    }
}

void pages_heading(struct pages *pages, const char *text)
{
    if (pages->y > TOP)
        pages->y += 20;
    pages_make_room(pages, 80);
    pages_paragraph(pages, text, FACE_HEADING, COLOR_INK, 0);
    pages->y += 5;
}
