#include "validators/content/pixels.h"

#include <png.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/param.h>

#include <jpeglib.h>

enum { CHANNELS = 4, MAX_PIXELS = 200 * 1000 * 1000, JPEG_MAX_SHRINK = 8 };

static bool allocate(struct pixels *out, size_t width, size_t height, struct error *err)
{
    if (width == 0 || height == 0 || height > MAX_PIXELS / width)
        return fail(err, "the image is too large to preview");
    *out = (struct pixels){calloc(width * height, CHANNELS), width, height};
    return out->rgba || fail_memory(err);
}

static bool decode_png(struct slice file, struct pixels *out, struct error *err)
{
    AUTO(png_image_free) png_image image = {.version = PNG_IMAGE_VERSION};

    if (!png_image_begin_read_from_memory(&image, file.ptr, file.len))
        return fail(err, "the PNG image is malformed");
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    return allocate(out, image.width, image.height, err) &&
           (png_image_finish_read(&image, NULL, out->rgba, 0, NULL) ||
            fail(err, "the PNG image is malformed"));
}

static void on_jpeg_error(j_common_ptr jpeg)
{
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

/* libjpeg leaves these as they are stored, which is inverted. */
static void convert_cmyk(uint8_t *row, size_t width)
{
    for (uint8_t *pixel = row; pixel < row + width * CHANNELS; pixel += CHANNELS) {
        for (size_t i = 0; i < 3; i++)
            pixel[i] = (uint8_t)(pixel[i] * pixel[3] / UINT8_MAX);
        pixel[3] = UINT8_MAX;
    }
}

static bool read_scanlines(j_decompress_ptr jpeg, size_t enough, struct pixels *out,
                           struct error *err)
{
    jpeg_read_header(jpeg, TRUE);
    size_t side = MAX(jpeg->image_width, jpeg->image_height);
    bool is_cmyk = jpeg->num_components == CHANNELS;

    while (jpeg->scale_denom < JPEG_MAX_SHRINK && side / jpeg->scale_denom / 2 >= enough)
        jpeg->scale_denom *= 2;
    jpeg->out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    if (!allocate(out, jpeg->output_width, jpeg->output_height, err))
        return false;
    for (size_t y = 0; y < out->height; y++) {
        JSAMPROW row = out->rgba + y * out->width * CHANNELS;

        if (jpeg_read_scanlines(jpeg, &row, 1) != 1)
            return fail(err, "the JPEG image is cut short");
        if (is_cmyk)
            convert_cmyk(row, out->width);
    }
    return true;
}

static bool read_or_jump(j_decompress_ptr jpeg, struct slice file, size_t enough,
                         struct pixels *out, struct error *err)
{
    if (setjmp(*(jmp_buf *)jpeg->client_data))
        return fail(err, "the JPEG image is malformed");
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, file.ptr, file.len);
    return read_scanlines(jpeg, enough, out, err);
}

bool pixels_decode(struct slice file, size_t enough, struct pixels *out, struct error *err)
{
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    AUTO(jpeg_destroy_decompress)
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = &escape};

    errors.error_exit = on_jpeg_error;
    return slice_starts_with(file, SLICE("\x89PNG")) ? decode_png(file, out, err)
                                                     : read_or_jump(&jpeg, file, enough, out, err);
}
