#include "common/crypto/keyring.h"

#include <stdio.h>

void keyring_free(struct keyring *ring)
{
    while (ring->count)
        key_free(&ring->keys[--ring->count]);
}

bool keyring_add_pem(struct keyring *ring, struct slice pem, struct error *err)
{
    for (size_t before = ring->count; ring->count < KEYRING_MAX; ring->count++) {
        if (!key_take_pem(&pem, &ring->keys[ring->count], err))
            return false;
        if (!ring->keys[ring->count].handle)
            return ring->count > before ||
                   fail_as(
                       err, ERROR_INVALID,
                       "it holds no key in PEM. The gateway serves its keys at /v1/keys/all.pem");
    }
    return fail_as(err, ERROR_INVALID, "there must be fewer than %d keys", KEYRING_MAX);
}

const struct key *keyring_newest(const struct keyring *ring, enum key_kind kind)
{
    for (size_t i = ring->count; i-- > 0;)
        if (ring->keys[i].kind == kind)
            return &ring->keys[i];
    return NULL;
}

bool keyring_write_public(const struct keyring *ring, struct buffer *out, struct error *err)
{
    for (size_t i = 0; i < ring->count; i++)
        if (!key_write_public(&ring->keys[i], out, err))
            return false;
    return true;
}

bool keyring_origin_prefix(const struct keyring *ring, struct origin_prefix *out, struct error *err)
{
    struct digest first;

    if (!(ring->count || fail(err, "there is no key")) ||
        !key_fingerprint(&ring->keys[0], &first, err))
        return false;
    snprintf(out->text, sizeof out->text, "lazaret/%.16s/", digest_hex(&first).text);
    return true;
}
