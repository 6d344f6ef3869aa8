#include <inttypes.h>

#include "validators/content/web/web.h"
#include "validators/content/words.h"

enum { HEAD_BYTES = 64 };

#define SCRIPT_SCHEMES NAMES("javascript:", "vbscript:", "livescript:")
#define RASTER_TYPES                                                                               \
    NAMES("image/png", "image/jpeg", "image/jpg", "image/gif", "image/webp", "image/bmp",          \
          "image/avif", "image/x-icon")

void spot_feature(struct spot spot, enum feature feature, const char *what, struct slice detail)
{
    subject_feature(spot.subject, feature, "line %" PRIu64 ": %s%.*s", spot.line, what,
                    EXCERPT(detail));
}

/* The start of a URL as a browser sees it: without leading blanks, any tab or line end, or blanks
 * before a media type. */
static struct slice cleaned_head(struct slice url, uint8_t head[HEAD_BYTES])
{
    size_t len = 0;

    for (size_t i = 0; i < url.len && len < HEAD_BYTES; i++) {
        bool drops_blanks = len == 0 || is_word(slice_of(head, len), "data:");

        if (drops_blanks ? url.ptr[i] > ' ' : !is_one_of(url.ptr[i], "\t\r\n"))
            head[len++] = url.ptr[i];
    }
    return slice_of(head, len);
}

/* `rest` follows "data:". An SVG runs its scripts as a page, and not as an image. */
static void read_data_url(struct spot spot, bool is_page, struct slice rest, struct slice url)
{
    struct slice type = leading(rest, LETTERS DIGITS "/+-.");

    if (is_any(type, RASTER_TYPES)) {
        if (!spot.subject->is_reread)
            web_data_image(spot, url);
        return;
    }
    if (slice_is(rest, ",")) /* the usual way to ask for no icon */
        return;
    spot_feature(spot, FEATURE_EMBEDDED_OBJECT, "a data: URL of type ", type);
    if (contains(type, "html") || contains(type, "script") || (contains(type, "xml") && is_page))
        spot_feature(spot, FEATURE_SCRIPT, "a data: URL that can hold scripts, of type ", type);
}

static void read_url(struct spot spot, enum feature use, bool is_page, struct slice url)
{
    uint8_t storage[HEAD_BYTES];
    struct slice head = cleaned_head(url, storage);

    if (head.len == 0 || head.ptr[0] == '#' || is_word(head, "about:blank"))
        return;
    if (starts_with(head, "data:"))
        read_data_url(spot, is_page, slice_skip(head, strlen("data:")), url);
    else
        spot_feature(spot, starts_with_any(head, SCRIPT_SCHEMES) ? FEATURE_SCRIPT : use, "", url);
}

void web_url(struct spot spot, enum feature use, struct slice url)
{
    read_url(spot, use, use == FEATURE_HYPERLINK, url);
}

void web_frame_url(struct spot spot, struct slice url)
{
    read_url(spot, FEATURE_EXTERNAL_REFERENCE, true, url);
}
