#include "common/crypto/encoding.h"

#include <ctype.h>
#include <openssl/evp.h>

static const char hex_digits[16] = "0123456789abcdef";

void hex_encode(struct slice bytes, char *out)
{
    for (size_t i = 0; i < bytes.len; i++) {
        out[2 * i] = hex_digits[bytes.ptr[i] >> 4];
        out[2 * i + 1] = hex_digits[bytes.ptr[i] & 0xF];
    }
    out[2 * bytes.len] = '\0';
}

bool hex_decode(struct slice hex, uint8_t *out, size_t len)
{
    if (hex.len != 2 * len)
        return false;
    for (size_t i = 0; i < len; i++) {
        const char *high = memchr(hex_digits, hex.ptr[2 * i], sizeof hex_digits);
        const char *low = memchr(hex_digits, hex.ptr[2 * i + 1], sizeof hex_digits);

        if (!high || !low)
            return false;
        out[i] = (uint8_t)((high - hex_digits) << 4 | (low - hex_digits));
    }
    return true;
}

void base64_encode(struct slice bytes, struct buffer *out)
{
    struct slice group;
    uint8_t text[5];

    while ((group = slice_head(bytes, 3)).len) {
        EVP_EncodeBlock(text, group.ptr, (int)group.len);
        buffer_add(out, slice_of(text, 4));
        bytes = slice_skip(bytes, 3);
    }
}

bool base64_decode(struct slice text, struct buffer *out)
{
    struct slice group;
    uint8_t bytes[3], again[5];

    while (slice_take(&text, 4, &group)) {
        int len = 3 - (group.ptr[2] == '=') - (group.ptr[3] == '=');

        if (EVP_DecodeBlock(bytes, group.ptr, 4) != 3 || (len < 3 && text.len))
            return false;
        EVP_EncodeBlock(again, bytes, len);
        if (!slice_equal(slice_of(again, 4), group))
            return false;
        buffer_add(out, slice_of(bytes, (size_t)len));
    }
    return text.len == 0 && !out->failed;
}

void percent_encode(struct buffer *out, struct slice text, const char *kept)
{
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = text.ptr[i];

        if (byte && byte < 0x80 && (isalnum(byte) || strchr("-._~", byte) || strchr(kept, byte)))
            buffer_add_byte(out, byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}
