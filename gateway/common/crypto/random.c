#include "common/crypto/random.h"

#include <openssl/rand.h>
#include <stdio.h>

#include "common/crypto/encoding.h"

enum { ID_BYTES = 16, SECRET_BYTES = 32 };

bool random_bytes(void *out, size_t len, struct error *err)
{
    return RAND_bytes(out, (int)len) == 1 || fail(err, "the random generator failed");
}

static bool random_text(const char *prefix, size_t len, char *out, size_t size, struct error *err)
{
    uint8_t bytes[SECRET_BYTES];
    char hex[2 * SECRET_BYTES + 1];

    if (!random_bytes(bytes, len, err))
        return false;
    hex_encode(slice_of(bytes, len), hex);
    snprintf(out, size, "%.8s_%s", prefix, hex);
    return true;
}

bool id_new(const char *prefix, struct id *out, struct error *err)
{
    return random_text(prefix, ID_BYTES, out->text, sizeof out->text, err);
}

bool secret_new(const char *prefix, struct secret *out, struct error *err)
{
    return random_text(prefix, SECRET_BYTES, out->text, sizeof out->text, err);
}
