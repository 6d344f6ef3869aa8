#include "validators/svg/draw.h"

#include <librsvg/rsvg.h>

#include "common/wire/preview.h"
#include "validators/lib/canvas/canvas.h"

/* An image that gives no size fills a browser's window. */
static const RsvgRectangle window = {.width = 1280, .height = 800};
#define PIXELS_PER_INCH 96

bool svg_prepare(void **state, struct error *err)
{
    (void)state;
    /* It reads its list of loaders from a file, once. */
    g_slist_free(gdk_pixbuf_get_formats());
    return canvas_prepare(err);
}

static void release_image(RsvgHandle **image)
{
    g_clear_object(image);
}

static RsvgRectangle size_of(RsvgHandle *image)
{
    RsvgRectangle size = {0}, box;
    gboolean has_box;

    rsvg_handle_set_dpi(image, PIXELS_PER_INCH);
    if (rsvg_handle_get_intrinsic_size_in_pixels(image, &size.width, &size.height))
        return size;
    rsvg_handle_get_intrinsic_dimensions(image, NULL, NULL, NULL, NULL, &has_box, &box);
    if (!has_box || box.width <= 0)
        return window;
    return (RsvgRectangle){.width = window.width, .height = window.width * box.height / box.width};
}

/* With no base file, librsvg loads nothing but data: URLs. */
bool svg_draw(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_CANVAS cairo_t *canvas = NULL;
    struct slice bytes;

    (void)state;
    if (!picture_source(request, &bytes, err))
        return false;
    g_autoptr(GInputStream) stream =
        g_memory_input_stream_new_from_data(bytes.ptr, (gssize)bytes.len, NULL);
    AUTO(release_image)
    RsvgHandle *image =
        rsvg_handle_new_from_stream_sync(stream, NULL, RSVG_HANDLE_FLAG_UNLIMITED, NULL, NULL);

    if (!image)
        return fail(err, "the SVG image is malformed");
    RsvgRectangle size = size_of(image);

    return canvas_open(size.width, size.height, &canvas, err) &&
           (rsvg_handle_render_document(image, canvas, &size, NULL) ||
            fail(err, "the SVG image cannot be drawn")) &&
           canvas_send(canvas, request, reply, err);
}
