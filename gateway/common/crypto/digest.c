#include "common/crypto/digest.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/crypto/encoding.h"

#define PREFIX "sha256:"
#define JSON_MAX_BYTES (64 * MIB)

struct digest_text digest_hex(const struct digest *digest)
{
    struct digest_text out;

    hex_encode(slice_of(digest->bytes, DIGEST_BYTES), out.text);
    return out;
}

struct digest_text digest_format(const struct digest *digest)
{
    struct digest_text out = {PREFIX};

    hex_encode(slice_of(digest->bytes, DIGEST_BYTES), out.text + strlen(PREFIX));
    return out;
}

bool digest_parse(const char *text, struct digest *out)
{
    struct slice hex = slice_text(text);

    return slice_strip_prefix(&hex, SLICE(PREFIX)) && hex_decode(hex, out->bytes, DIGEST_BYTES);
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return CRYPTO_memcmp(a->bytes, b->bytes, DIGEST_BYTES) == 0;
}

void hasher_add(struct hasher *hasher, struct slice bytes)
{
    if (!hasher->context && !hasher->failed)
        hasher->failed = !(hasher->context = EVP_MD_CTX_new()) ||
                         !EVP_DigestInit_ex(hasher->context, EVP_sha256(), NULL);
    hasher->failed = hasher->failed || !EVP_DigestUpdate(hasher->context, bytes.ptr, bytes.len);
}

bool hasher_finish(struct hasher *hasher, struct digest *out, struct error *err)
{
    hasher_add(hasher, SLICE(""));
    bool finished = !hasher->failed && EVP_DigestFinal_ex(hasher->context, out->bytes, NULL);

    hasher_free(hasher);
    return finished || fail(err, "SHA-256 failed");
}

void hasher_free(struct hasher *hasher)
{
    EVP_MD_CTX_free(hasher->context);
    *hasher = (struct hasher){0};
}

bool digest_bytes(struct slice bytes, struct digest *out, struct error *err)
{
    struct hasher hasher = {0};

    hasher_add(&hasher, bytes);
    return hasher_finish(&hasher, out, err);
}

bool digest_range(int fd, uint64_t offset, uint64_t len, struct digest *out, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};
    uint8_t block[64 * KIB];

    while (len) {
        size_t step = len < sizeof block ? len : sizeof block;

        if (!io_read_at(fd, block, step, offset, err))
            return false;
        hasher_add(&hasher, slice_of(block, step));
        offset += step;
        len -= step;
    }
    return hasher_finish(&hasher, out, err);
}

bool digest_json(const json_t *value, struct digest *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(JSON_MAX_BYTES);

    return json_write(value, &text, err) && digest_bytes(buffer_slice(&text), out, err);
}
