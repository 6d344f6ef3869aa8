/* An image as bare pixels, shrunk by a whole factor until it fits. */
#include <sys/param.h>

#include "common/base/writer.h"
#include "validators/content/pixels.h"
#include "validators/preview/operations.h"

enum { COLOURS = 3 };

static void pixels_free(struct pixels *pixels)
{
    free(pixels->rgba);
}

/* The mean of one block. */
static void add_pixel(struct writer *out, const struct pixels *image, size_t factor, size_t column,
                      size_t row, bool on_white)
{
    uint64_t behind = on_white ? UINT8_MAX : picture_backdrop(column, row);
    uint64_t sums[COLOURS] = {0}, weight = 0;

    for (size_t y = row * factor; y < MIN((row + 1) * factor, image->height); y++) {
        for (size_t x = column * factor; x < MIN((column + 1) * factor, image->width); x++) {
            const uint8_t *pixel = &image->rgba[(y * image->width + x) * PICTURE_PIXEL_BYTES];
            uint64_t alpha = pixel[COLOURS];

            for (size_t i = 0; i < COLOURS; i++)
                sums[i] += pixel[i] * alpha + behind * (UINT8_MAX - alpha);
            weight += UINT8_MAX;
        }
    }
    for (size_t i = 0; i < COLOURS; i++)
        writer_add_byte(out, (uint8_t)(sums[i] / MAX(weight, 1)));
    writer_add_byte(out, 0);
}

bool preview_pixels(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    AUTO(pixels_free) struct pixels image = {0};
    bool on_white = json_get_bool(request->args, "on_white");
    struct writer out;
    struct slice file;
    int fd;

    (void)state;
    if (!picture_source(request, &file, err) || !request_file(request, "pixels", &fd, err) ||
        !pixels_decode(file, PICTURE_MAX_SIDE, &image, err))
        return false;
    size_t factor = howmany(MAX(image.width, image.height), PICTURE_MAX_SIDE);
    size_t width = howmany(image.width, factor), height = howmany(image.height, factor);

    writer_init(&out, fd);
    for (size_t row = 0; row < height; row++)
        for (size_t column = 0; column < width; column++)
            add_pixel(&out, &image, factor, column, row, on_white);
    reply_check(reply, CHECK_PREVIEW, PREVIEW_VERSION);
    reply_data(reply, "width", json_integer((json_int_t)width));
    reply_data(reply, "height", json_integer((json_int_t)height));
    return writer_flush(&out, err);
}
