#include "validators/lib/canvas/canvas.h"

#include <endian.h>
#include <fontconfig/fontconfig.h>
#include <glib.h>
#include <math.h>

#include "common/base/embed.h"
#include "common/base/writer.h"
#include "common/wire/preview.h"

#define MAX_SCALE 3.0

extern const struct embedded_file canvas_font_settings[];

/* GLib's own writer asks whether stderr is a socket, for which the filter kills a worker. */
static GLogWriterOutput stay_silent(GLogLevelFlags level, const GLogField *fields, gsize count,
                                    void *context)
{
    (void)level, (void)fields, (void)count, (void)context;
    return G_LOG_WRITER_HANDLED;
}

bool canvas_prepare(struct error *err)
{
    static FcConfig *config;

    if (config)
        return true;
    g_log_set_writer_func(stay_silent, NULL, NULL);
    config = FcConfigCreate();
    return (config &&
            FcConfigParseAndLoadFromMemory(config, canvas_font_settings->bytes.ptr, true) &&
            FcConfigBuildFonts(config) && FcConfigSetCurrent(config)) ||
           fail(err, "cannot list the fonts in " CANVAS_FONTS);
}

void canvas_free(cairo_t **canvas)
{
    if (*canvas)
        cairo_destroy(TAKE(*canvas));
}

static int side_of(double length)
{
    return (int)fmin(fmax(round(length), 1), PICTURE_MAX_SIDE);
}

bool canvas_open(double width, double height, cairo_t **out, struct error *err)
{
    const FcFontSet *fonts = FcConfigGetFonts(NULL, FcSetSystem);

    if (!fonts || !fonts->nfont)
        return fail(err, "there are no fonts in " CANVAS_FONTS ". Install fonts-noto-core");
    if (!(width > 0 && height > 0 && isfinite(width + height)))
        return fail(err, "it has no size");
    double scale = fmin(PICTURE_MAX_SIDE / fmax(width, height), MAX_SCALE);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, side_of(width * scale), side_of(height * scale));

    *out = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_scale(*out, scale, scale);
    return true;
}

/* cairo has multiplied each colour by its alpha already. */
static uint32_t over_backdrop(uint32_t argb, size_t column, size_t row)
{
    uint32_t grey = picture_backdrop(column, row) * (UINT8_MAX - (argb >> 24)) / UINT8_MAX;

    return htobe32((argb + grey * UINT32_C(0x010101)) << 8);
}

bool canvas_send(cairo_t *canvas, const struct request *request, struct reply *reply,
                 struct error *err)
{
    cairo_surface_t *surface = cairo_get_target(canvas);
    size_t width = (size_t)cairo_image_surface_get_width(surface);
    size_t height = (size_t)cairo_image_surface_get_height(surface);
    uint32_t line[PICTURE_MAX_SIDE];
    struct writer out;
    int fd;

    if (cairo_status(canvas) != CAIRO_STATUS_SUCCESS)
        return fail(err, "it cannot be drawn: %s", cairo_status_to_string(cairo_status(canvas)));
    if (!request_file(request, "pixels", &fd, err))
        return false;
    cairo_surface_flush(surface);
    writer_init(&out, fd);
    for (size_t row = 0; row < height; row++) {
        memcpy(line,
               cairo_image_surface_get_data(surface) +
                   row * (size_t)cairo_image_surface_get_stride(surface),
               width * sizeof *line);
        for (size_t column = 0; column < width; column++)
            line[column] = over_backdrop(line[column], column, row);
        writer_add(&out, slice_of(line, width * sizeof *line));
    }
    reply_check(reply, CHECK_PREVIEW, "lazaret " LAZARET_VERSION);
    reply_data(reply, "width", json_integer((json_int_t)width));
    reply_data(reply, "height", json_integer((json_int_t)height));
    return writer_flush(&out, err);
}
