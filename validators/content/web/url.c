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

/* The start of a URL as a browser sees it: without leading blanks, or any tab or line end. */
static struct slice cleaned_head(struct slice url, uint8_t head[HEAD_BYTES])
{
    size_t len = 0;

    for (size_t i = 0; i < url.len && len < HEAD_BYTES; i++)
        if (len ? !is_one_of(url.ptr[i], "\t\r\n") : url.ptr[i] > ' ')
            head[len++] = url.ptr[i];
    return slice_of(head, len);
}

/* `rest` follows "data:". */
static void read_data_url(struct spot spot, enum feature use, struct slice rest)
{
    struct slice type = leading(slice_trim(rest), LETTERS DIGITS "/+-.");

    if (is_any(type, RASTER_TYPES)) {
        spot.subject->account->has_pixels = true;
        return;
    }
    if (slice_is(rest, ",")) /* the usual way to ask for no icon */
        return;
    spot_feature(spot, FEATURE_EMBEDDED_OBJECT, "a data: URL of type ", type);
    if (contains(type, "html") || contains(type, "script") ||
        (contains(type, "xml") && use == FEATURE_HYPERLINK))
        spot_feature(spot, FEATURE_SCRIPT, "a data: URL that can hold scripts, of type ", type);
}

void web_url(struct spot spot, enum feature use, struct slice url)
{
    uint8_t storage[HEAD_BYTES];
    struct slice head = cleaned_head(url, storage);

    if (head.len == 0 || head.ptr[0] == '#' || is_word(head, "about:blank"))
        return;
    if (starts_with(head, "data:"))
        read_data_url(spot, use, slice_skip(head, strlen("data:")));
    else
        spot_feature(spot, starts_with_any(head, SCRIPT_SCHEMES) ? FEATURE_SCRIPT : use, "", url);
}
