#include "cli/saved.h"

#include "common/base/charset.h"
#include "common/base/io.h"

void saved_text_decode(struct slice bytes, struct buffer *out)
{
    AUTO_BUFFER struct buffer converted = buffer_new(2 * bytes.len + 1);
    const char *encoding = charset_of_mark(&bytes);

    /* What does not convert is left for the reader of the text to refuse. */
    if (encoding && charset_convert(bytes, encoding, &converted))
        bytes = buffer_slice(&converted);
    for (struct slice part; bytes.len; buffer_add(out, part))
        slice_split(&bytes, '\r', &part);
}

bool saved_text_read(const char *path, struct buffer *out, struct error *err)
{
    AUTO_BUFFER struct buffer raw = buffer_new(out->max);

    if (!io_read_path(path, &raw, err))
        return false;
    saved_text_decode(buffer_slice(&raw), out);
    return buffer_ok(out, err);
}
