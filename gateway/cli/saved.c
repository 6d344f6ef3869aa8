#include "cli/saved.h"

#include "common/base/io.h"
#include "common/base/utf8.h"

void saved_text_decode(struct slice bytes, struct buffer *out)
{
    bool is_wide = slice_strip_prefix(&bytes, SLICE("\xFF\xFE"));
    uint64_t unit;

    slice_strip_prefix(&bytes, SLICE("\xEF\xBB\xBF"));
    while (slice_take_le(&bytes, is_wide ? 2 : 1, &unit)) {
        if (unit == '\r')
            continue;
        if (is_wide)
            utf8_add(out, (uint32_t)unit);
        else
            buffer_add_byte(out, (uint8_t)unit);
    }
}

bool saved_text_read(const char *path, struct buffer *out, struct error *err)
{
    AUTO_BUFFER struct buffer raw = buffer_new(out->max);

    if (!io_read_path(path, &raw, err))
        return false;
    saved_text_decode(buffer_slice(&raw), out);
    return buffer_ok(out, err);
}
