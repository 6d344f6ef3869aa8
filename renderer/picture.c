/* An approver's preview of an image. Any bytes are valid pixels, so whoever wrote them chooses the
 * colours and nothing else. */
#include <cairo.h>

#include "common/base/io.h"
#include "common/wire/preview.h"
#include "renderer/render.h"

static void surface_free(cairo_surface_t **surface)
{
    cairo_surface_destroy(*surface);
}

static cairo_status_t on_png(void *context, const unsigned char *bytes, unsigned len)
{
    struct error ignored;

    return io_write(*(int *)context, slice_of(bytes, len), &ignored) ? CAIRO_STATUS_SUCCESS
                                                                     : CAIRO_STATUS_WRITE_ERROR;
}

static bool is_side(int64_t pixels)
{
    return pixels >= 1 && pixels <= PICTURE_MAX_SIDE;
}

bool render_picture(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    int64_t width = json_get_int(request->args, "width");
    int64_t height = json_get_int(request->args, "height");
    struct slice pixels;
    uint64_t rgbx;
    int out;

    (void)state;
    if (!request_map(request, "pixels", &pixels, err) ||
        !request_file(request, "picture", &out, err))
        return false;
    if (!is_side(width) || !is_side(height) ||
        pixels.len != (size_t)(width * height * PICTURE_PIXEL_BYTES))
        return fail(err, "the pixels are not as many as their width and height say");
    AUTO_FREE uint32_t *canvas = calloc((size_t)(width * height), sizeof *canvas);

    if (!canvas)
        return fail_memory(err);
    for (size_t i = 0; slice_take_be(&pixels, PICTURE_PIXEL_BYTES, &rgbx); i++)
        canvas[i] = (uint32_t)(rgbx >> 8);
    AUTO(surface_free)
    cairo_surface_t *surface =
        cairo_image_surface_create_for_data((unsigned char *)canvas, CAIRO_FORMAT_RGB24, (int)width,
                                            (int)height, (int)(width * (int64_t)sizeof *canvas));

    reply_check(reply, CHECK_PREVIEW, "lazaret " LAZARET_VERSION);
    return cairo_surface_write_to_png_stream(surface, on_png, &out) == CAIRO_STATUS_SUCCESS ||
           fail(err, "cannot write the picture");
}
