#include "server/http/header.h"

#include "common/crypto/encoding.h"

bool header_bearer(struct slice header, struct slice *token)
{
    struct slice scheme;

    slice_split(&header, ' ', &scheme);
    *token = slice_trim(header);
    return slice_equal_nocase(scheme, SLICE("Bearer"));
}

struct slice header_cookie(struct slice header, struct slice name)
{
    struct slice pair, key;

    while (header.len) {
        slice_split(&header, ';', &pair);
        pair = slice_trim(pair);
        slice_split(&pair, '=', &key);
        if (slice_equal(key, name))
            return pair;
    }
    return SLICE("");
}

/* RFC 6266: a plain name for old clients, and the real one in RFC 8187's form. */
void header_add_disposition(struct buffer *out, struct slice path)
{
    struct slice name;

    while (slice_split(&path, '/', &name))
        continue;
    buffer_add_text(out, "attachment; filename=\"");
    for (size_t i = 0; i < name.len; i++) {
        uint8_t byte = name.ptr[i];

        if ((byte & 0xC0) != 0x80)
            buffer_add_byte(out, byte < ' ' || byte > '~' || strchr("\"\\%;", byte) ? '_' : byte);
    }
    buffer_add_text(out, "\"; filename*=UTF-8''");
    percent_encode(out, name, "");
}
