#include "common/base/charset.h"

#include <errno.h>
#include <iconv.h>

const char *charset_of_mark(struct slice *bytes)
{
    if (slice_strip_prefix(bytes, SLICE("\xef\xbb\xbf")))
        return "UTF-8";
    if (slice_starts_with(*bytes, SLICE("\xff\xfe\0\0")) ||
        slice_starts_with(*bytes, SLICE("\0\0\xfe\xff")))
        return "UTF-32";
    if (slice_starts_with(*bytes, SLICE("\xff\xfe")) ||
        slice_starts_with(*bytes, SLICE("\xfe\xff")))
        return "UTF-16";
    return NULL;
}

bool charset_convert(struct slice bytes, const char *encoding, struct buffer *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    char *next = (char *)bytes.ptr;
    bool is_sound = true;

    if ((intptr_t)converter == -1)
        return false;
    while (is_sound && bytes.len) {
        char piece[16384], *end = piece;
        size_t room = sizeof piece;

        is_sound = iconv(converter, &next, &bytes.len, &end, &room) != SIZE_MAX || errno == E2BIG;
        buffer_add(out, slice_of(piece, sizeof piece - room));
    }
    iconv_close(converter);
    return is_sound;
}
