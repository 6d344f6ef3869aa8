#include "renderer/pdf/drawing.h"

#include <math.h>

#define PIXEL_POINTS 0.75

enum { CAPTION_ROOM = 60, UNWRAPPED = 5000 };

static void draw_box(void *self, uint32_t color, struct point corner, struct point size)
{
    pages_fill(self, (enum color)color, corner.x, corner.y, size.x, size.y);
}

static void draw_line(void *self, uint32_t color, double width, const struct point *points,
                      size_t count)
{
    const struct pages *pages = self;

    pages_color(pages, (enum color)color);
    cairo_set_line_width(pages->cairo, width);
    cairo_set_line_join(pages->cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_new_path(pages->cairo);
    for (size_t i = 0; i < count; i++)
        cairo_line_to(pages->cairo, points[i].x, points[i].y);
    cairo_stroke(pages->cairo);
}

static void draw_dot(void *self, uint32_t color, struct point centre, double radius)
{
    const struct pages *pages = self;

    pages_color(pages, (enum color)color);
    cairo_new_path(pages->cairo);
    cairo_arc(pages->cairo, centre.x, centre.y, radius, 0, 2 * M_PI);
    cairo_fill(pages->cairo);
}

static void draw_text(void *self, uint32_t color, const char *text, struct point at, double align)
{
    const struct pages *pages = self;
    AUTO_LINES struct lines lines = lines_set(pages->fonts, slice_text(text), FACE_BODY, UNWRAPPED);

    pages_color(pages, (enum color)color);
    lines_draw(&lines, 0, pages->cairo, at.x - lines_width(&lines, 0) * align,
               at.y - face_leading(FACE_BODY) / 2);
}

double drawing_height(const struct pages *pages, const struct block *block)
{
    const struct picture *picture = &block->picture;
    double width = page_width(pages->landscape);
    double height =
        block->kind == BLOCK_CHART
            ? chart_draw(&block->chart, width, NULL)
            : picture->height * fmin(PIXEL_POINTS, (width - JOBS_INDENT) / picture->width);

    return fmin(height, pages_full_height(pages) - CAPTION_ROOM);
}

void drawing_of_chart(struct pages *pages, const struct block *block)
{
    double width = page_width(pages->landscape), height = chart_draw(&block->chart, width, NULL);
    double zoom = drawing_height(pages, block) / height;

    pages_caption(pages, block, block->title, height * zoom);
    cairo_save(pages->cairo);
    cairo_translate(pages->cairo, PAGE_MARGIN, pages->y);
    cairo_scale(pages->cairo, zoom, zoom);
    chart_draw(&block->chart, width,
               &(struct canvas){draw_box, draw_line, draw_dot, draw_text, pages});
    cairo_restore(pages->cairo);
    pages->y += height * zoom;
}

static cairo_status_t read_png(void *png, unsigned char *out, unsigned len)
{
    struct slice bytes;

    if (!slice_take(png, len, &bytes))
        return CAIRO_STATUS_READ_ERROR;
    memcpy(out, bytes.ptr, len);
    return CAIRO_STATUS_SUCCESS;
}

/* An image that cannot be read passes its failure on to the page. */
void drawing_of_picture(struct pages *pages, const struct block *block)
{
    struct slice png = block->picture.png;
    cairo_surface_t *image = cairo_image_surface_create_from_png_stream(read_png, &png);
    double height = drawing_height(pages, block), zoom = height / block->picture.height;

    pages_caption(pages, block, block->title, height);
    cairo_save(pages->cairo);
    cairo_translate(pages->cairo, PAGE_MARGIN + JOBS_INDENT, pages->y);
    cairo_scale(pages->cairo, zoom, zoom);
    cairo_set_source_surface(pages->cairo, image, 0, 0);
    cairo_paint(pages->cairo);
    cairo_restore(pages->cairo);
    cairo_surface_destroy(image);
    pages_pad(pages, JOBS_OWN, height);
}
