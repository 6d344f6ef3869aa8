/* PNG: every row is decoded, and every chunk accounted for. */
#include <png.h>
#include <sys/param.h>

#include "common/base/charset.h"
#include "common/base/utf8.h"
#include "common/wire/preview.h"
#include "validators/content/format.h"
#include "validators/content/metadata.h"
#include "validators/content/words.h"

enum { SIGNATURE_BYTES = 8, CRC_BYTES = 4, FRAME_CONTROL_BYTES = 26, MAX_ALPHAS = 256 };

/* Those of the standard and its extensions, and the small ones that common tools add. */
#define KNOWN_CHUNKS                                                                               \
    NAMES("IHDR", "PLTE", "IDAT", "IEND", "tRNS", "cHRM", "gAMA", "iCCP", "sBIT", "sRGB", "cICP",  \
          "mDCV", "cLLI", "tEXt", "zTXt", "iTXt", "bKGD", "hIST", "pHYs", "sPLT", "eXIf", "tIME",  \
          "acTL", "fcTL", "fdAT", "oFFs", "pCAL", "sCAL", "sTER", "iDOT", "vpAg", "caNv", "orNT")
/* A fault in these changes only how colours look. */
#define COSMETIC_CHUNKS NAMES("iCCP", "sRGB", "cHRM", "gAMA", "bKGD", "sBIT", "tRNS", "pHYs")

struct decoder {
    png_structp png;
    png_infop info;
    struct slice rest;
    struct error *err;
    bool is_animated;
    struct slice exif;
    /* The bytes of its chunks that draw nothing, as they are stored. */
    uint64_t text, profile, other;
};

/* Case matters: "teXt" is a private chunk, which libpng passes over. */
static bool is_known(struct slice type)
{
    char name[5];

    return slice_to_text(type, name, sizeof name) && names_find(KNOWN_CHUNKS, name) >= 0;
}

static void count_chunk(struct decoder *decoder, struct slice type, struct slice data)
{
    size_t len = data.len;
    bool is_frame =
        slice_is(type, "fdAT") || (slice_is(type, "fcTL") && len == FRAME_CONTROL_BYTES);

    decoder->is_animated |= slice_is(type, "acTL");
    if (is_any(type, NAMES("tEXt", "zTXt", "iTXt")))
        decoder->text += len;
    else if (slice_is(type, "eXIf") && !decoder->exif.len)
        decoder->exif = data;
    else if (slice_is(type, "iCCP") && !decoder->profile)
        decoder->profile = len;
    else if (!slice_is(type, "IDAT") && !slice_is(type, "PLTE") &&
             !(slice_is(type, "tRNS") && len <= MAX_ALPHAS) && !(is_frame && decoder->is_animated))
        decoder->other += len;
}

static bool read_chunks(const struct subject *subject, struct decoder *decoder, struct error *err)
{
    struct slice rest = slice_skip(subject->bytes, SIGNATURE_BYTES), type = {0}, data;
    uint64_t len;

    while (!slice_is(type, "IEND")) {
        if (!slice_take_be(&rest, 4, &len) || !slice_take(&rest, 4, &type) ||
            !slice_take(&rest, len + CRC_BYTES, &data))
            return refuse(err, "it is cut short, or not a PNG image");
        count_chunk(decoder, type, slice_head(data, len));
        if (!is_known(type))
            subject_feature(subject, FEATURE_EMBEDDED_OBJECT, "an unknown chunk, %.*s",
                            SLICE_ARGS(type));
        if (!is_known(type) || slice_is(type, "eXIf"))
            subject_strings(subject, slice_head(data, len));
    }
    return rest.len == 0 || refuse(err, "it has %zu bytes after the end of the image", rest.len);
}

static void on_error(png_structp png, png_const_charp message)
{
    const struct decoder *decoder = png_get_error_ptr(png);

    error_set(decoder->err, ERROR_BAD_INPUT, "it is not a well-formed PNG image: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    if (!starts_with_any(slice_text(message), COSMETIC_CHUNKS))
        on_error(png, message);
}

static void on_read(png_structp png, png_bytep out, size_t len)
{
    struct decoder *decoder = png_get_io_ptr(png);
    struct slice bytes;

    if (!slice_take(&decoder->rest, len, &bytes))
        png_error(png, "it is cut short");
    memcpy(out, bytes.ptr, len);
}

/* The format says that all text is Latin-1, but for the value of an iTXt chunk. Many programs
 * write UTF-8 there all the same, and some viewers show it so. */
static size_t add_text(const struct subject *subject, const char *text)
{
    struct slice bytes = slice_text(text);
    AUTO_BUFFER struct buffer latin = buffer_new(2 * bytes.len + 1);

    if (utf8_valid(bytes))
        subject_aside(subject, bytes);
    else if (charset_convert(bytes, "ISO-8859-1", &latin) && !latin.failed)
        subject_aside(subject, buffer_slice(&latin));
    else
        subject->survey->reply->failed = true;
    return bytes.len;
}

static void read_metadata(const struct subject *subject, const struct decoder *decoder)
{
    enum { PROFILE_NAME_BYTES = 96 }; /* with zlib's own few */
    uint64_t text = 0, profile = decoder->profile;
    struct slice xmp = SLICE("");
    png_textp texts;
    png_charp name;
    png_bytep icc;
    png_uint_32 len;
    int compression;

    for (int i = 0, count = png_get_text(decoder->png, decoder->info, &texts, NULL); i < count;
         i++) {
        text += add_text(subject, texts[i].key) + add_text(subject, texts[i].lang_key) +
                add_text(subject, texts[i].text);
        if (strcmp(texts[i].key, "XML:com.adobe.xmp") == 0)
            xmp = slice_text(texts[i].text);
    }
    text = MAX(text, decoder->text) - xmp.len + metadata_of_xmp(xmp);
    if (png_get_iCCP(decoder->png, decoder->info, &name, &compression, &icc, &len) &&
        profile <= len + PROFILE_NAME_BYTES) {
        subject_strings(subject, slice_of(icc, len));
        profile = metadata_of_icc(slice_of(icc, len));
    }
    metadata_judge(subject,
                   text + profile + metadata_of_exif(subject, decoder->exif) + decoder->other);
    if (decoder->is_animated)
        subject_not_shown(subject, NOT_SHOWN_ANIMATION);
    subject_picture(subject, PICTURE_RASTER);
}

static bool decode(const struct subject *subject, struct decoder *decoder)
{
    png_structp png = decoder->png;
    struct allowance *allowance = &subject->survey->allowance;

    png_read_info(png, decoder->info);
    uint64_t height = png_get_image_height(png, decoder->info);
    uint64_t passes = (uint64_t)png_set_interlace_handling(png);

    if (!allowance_spend(allowance, 0, height * png_get_rowbytes(png, decoder->info), decoder->err))
        return false;
    for (uint64_t row = 0; row < passes * height; row++)
        png_read_row(png, NULL, NULL);
    png_read_end(png, decoder->info);
    read_metadata(subject, decoder);
    return true;
}

static bool decode_or_jump(const struct subject *subject, struct decoder *decoder)
{
    if (setjmp(png_jmpbuf(decoder->png)))
        return false;
    png_set_read_fn(decoder->png, decoder, on_read);
    png_set_crc_action(decoder->png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    return decode(subject, decoder);
}

bool read_png(const struct subject *subject, struct error *err)
{
    struct decoder decoder = {.rest = subject->bytes, .err = err};

    if (!read_chunks(subject, &decoder, err))
        return false;
    subject->account->has_pixels = true;
    decoder.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning);
    decoder.info = png_create_info_struct(decoder.png);
    bool ok = decoder.info ? decode_or_jump(subject, &decoder) : fail_memory(err);

    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    return ok;
}
