/* An image in a data: URL, which is read like one in a file of its own. */
#include <inttypes.h>
#include <stdio.h>

#include "common/crypto/encoding.h"
#include "validators/content/image.h"
#include "validators/content/metadata.h"
#include "validators/content/web/web.h"
#include "validators/content/words.h"

/* Browsers pass over white space, escaped or not, and do without the padding. */
static bool decode_payload(struct slice url, struct buffer *out)
{
    AUTO_BUFFER struct buffer packed = buffer_new(url.len + 4);
    struct slice head;

    if (!slice_split(&url, ',', &head) || !ends_with_any(slice_trim(head), NAMES("base64")))
        return false;
    while (url.len) {
        bool is_escape = url.ptr[0] == '%' && starts_with_any(url, NAMES("%0A", "%0D", "%20"));

        if (!is_escape && url.ptr[0] > ' ')
            buffer_add_byte(&packed, url.ptr[0]);
        url = slice_skip(url, is_escape ? 3 : 1);
    }
    while (!packed.failed && packed.len % 4)
        buffer_add_byte(&packed, '=');
    return !packed.failed && base64_decode(buffer_slice(&packed), out) && !out->failed;
}

static bool read_payload(struct spot spot, struct slice bytes, struct error *err)
{
    AUTO_INNER struct inner inner = {0};
    char name[48];

    snprintf(name, sizeof name, "the image on line %" PRIu64, spot.line);
    if (!allowance_spend(&spot.subject->survey->allowance, 1, 0, err) ||
        !inner_unpack(spot.subject, slice_text(name), extract_bytes, &bytes, &inner, err))
        return false;
    inner.subject.is_mute = false;
    return image_read(&inner.subject, err);
}

void web_data_image(struct spot spot, struct slice url)
{
    AUTO_BUFFER struct buffer bytes = buffer_new(url.len + 4);
    struct error problem = {.kind = ERROR_BAD_INPUT};

    spot.subject->account->has_pixels = true;
    if (decode_payload(url, &bytes) && read_payload(spot, buffer_slice(&bytes), &problem))
        return;
    if (!error_is_refusal(&problem))
        spot.subject->survey->reply->failed = true;
    subject_not_shown(spot.subject, NOT_SHOWN_IMAGES);
    if (url.len > METADATA_MAX_BYTES)
        spot_feature(spot, FEATURE_HIDDEN_CONTENT,
                     "a data: URL that could not be read as an image. ", slice_text(problem.text));
}
