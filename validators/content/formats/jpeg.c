/* JPEG: every scan is decoded, and nothing may follow the end marker. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "common/wire/preview.h"
#include "validators/content/format.h"
#include "validators/content/image.h"
#include "validators/content/metadata.h"

/* Each scan of a progressive image costs a pass over all of it. Encoders write about ten. */
enum { MAX_SCANS = 100 };
enum { FIRST_SEGMENT = 0xC0, MARKER_SOI = 0xD8, MARKER = 0xFF };

/* Takes the next segment, passing over a scan's data and the markers that have no length. */
static bool next_segment(struct slice *rest, uint8_t *marker, struct slice *data)
{
    uint64_t len;

    for (struct slice scan; slice_split(rest, MARKER, &scan) && rest->len;) {
        *marker = rest->ptr[0];
        if (*marker == MARKER)
            continue;
        *rest = slice_skip(*rest, 1);
        if (*marker == JPEG_EOI)
            return false;
        if (*marker >= FIRST_SEGMENT && (*marker < JPEG_RST0 || *marker > MARKER_SOI))
            return slice_take_be(rest, 2, &len) && len >= 2 && slice_take(rest, len - 2, data);
    }
    return false;
}

/* An image has one block of each kind. `seen` has a bit for each. */
static size_t count_segment(const struct subject *subject, struct slice data, unsigned *seen)
{
    enum { ICC, EXIF, XMP, KINDS };
    const struct slice starts[KINDS] = {SLICE("ICC_PROFILE\0\1\1"), SLICE("Exif\0\0"),
                                        SLICE("http://ns.adobe.com/xap/1.0/\0")};

    for (unsigned kind = 0; kind < KINDS; kind++) {
        if (*seen & 1u << kind || !slice_strip_prefix(&data, starts[kind]))
            continue;
        *seen |= 1u << kind;
        if (kind == EXIF)
            return metadata_of_exif(subject, data);
        return kind == ICC ? metadata_of_icc(data) : metadata_of_xmp(data);
    }
    return data.len;
}

void jpeg_read_metadata(const struct subject *subject, struct slice image)
{
    unsigned seen = 0;
    uint64_t bytes = 0;
    struct slice data;
    uint8_t marker;

    while (next_segment(&image, &marker, &data)) {
        if (marker < JPEG_APP0)
            continue;
        subject_strings(subject, data);
        bytes += count_segment(subject, data, &seen);
    }
    subject_strings(subject, image);
    metadata_judge(subject, bytes + image.len);
}

struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    struct error *err;
};

static void give_up(j_common_ptr jpeg, const char *reason)
{
    struct decoder *decoder = jpeg->client_data;

    error_set(decoder->err, ERROR_BAD_INPUT, "it is not a well-formed JPEG image: %s", reason);
    longjmp(decoder->escape, 1);
}

static void on_error(j_common_ptr jpeg)
{
    char reason[JMSG_LENGTH_MAX];

    jpeg->err->format_message(jpeg, reason);
    give_up(jpeg, reason);
}

/* libjpeg only warns of missing data and of stray bytes. */
static void on_message(j_common_ptr jpeg, int level)
{
    if (level < 0)
        on_error(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    if (((j_decompress_ptr)jpeg)->input_scan_number > MAX_SCANS)
        give_up(jpeg, "it has more than 100 scans");
}

static bool decode(const struct subject *subject, j_decompress_ptr jpeg, struct error *err)
{
    jpeg_mem_src(jpeg, subject->bytes.ptr, subject->bytes.len);
    jpeg_read_header(jpeg, TRUE);
    uint64_t samples =
        (uint64_t)jpeg->image_width * jpeg->image_height * (uint64_t)jpeg->num_components;
    uint64_t most = subject->survey->limits->worker_memory / 8 * 3; /* each is held in two bytes */

    if (!allowance_spend(&subject->survey->allowance, 0, samples, err))
        return false;
    if (samples > most)
        return fail_as(err, ERROR_TOO_LARGE,
                       "it has more than %" PRIu64 " pixels (set by the limit workerMemory)",
                       most / (uint64_t)jpeg->num_components);
    jpeg->buffered_image = TRUE;
    jpeg_start_decompress(jpeg);
    while (jpeg_consume_input(jpeg) != JPEG_REACHED_EOI)
        count_scans((j_common_ptr)jpeg);
    jpeg_read_metadata(subject, subject->bytes);
    return jpeg->src->bytes_in_buffer == 0 ||
           refuse(err, "it has %zu bytes after the end of the image", jpeg->src->bytes_in_buffer);
}

static bool decode_or_jump(const struct subject *subject, struct decoder *decoder)
{
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(&decoder->jpeg);
    return decode(subject, &decoder->jpeg, decoder->err);
}

bool read_jpeg(const struct subject *subject, struct error *err)
{
    struct decoder decoder = {.err = err};

    subject->account->has_pixels = true;
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.jpeg.client_data = &decoder;
    decoder.errors.error_exit = on_error;
    decoder.errors.emit_message = on_message;
    bool ok = decode_or_jump(subject, &decoder);

    jpeg_destroy_decompress(&decoder.jpeg);
    if (ok)
        subject_picture(subject, PICTURE_RASTER);
    return ok;
}
