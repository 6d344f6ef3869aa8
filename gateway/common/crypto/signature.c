#include "common/crypto/signature.h"

#include <limits.h>
#include <openssl/err.h>
#include <openssl/pem.h>

enum { ED25519_KEY_BYTES = 32, SIGNATURE_MAX_BYTES = 128 };

static void bio_free(BIO **bio)
{
    BIO_free(*bio);
}

static void context_free(EVP_MD_CTX **context)
{
    EVP_MD_CTX_free(*context);
    ERR_clear_error();
}

void key_free(struct key *key)
{
    EVP_PKEY_free(TAKE(key->handle));
}

bool key_generate(enum key_kind kind, struct key *out, struct error *err)
{
    out->kind = kind;
    out->handle = kind == KEY_P256 ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256")
                                   : EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    return out->handle || fail(err, "a key could not be generated");
}

static bool find_kind(struct key *key)
{
    char curve[32];

    key->kind = EVP_PKEY_is_a(key->handle, "ED25519") ? KEY_ED25519 : KEY_P256;
    return key->kind == KEY_ED25519 ||
           (EVP_PKEY_get_group_name(key->handle, curve, sizeof curve, NULL) &&
            strcmp(curve, SN_X9_62_prime256v1) == 0);
}

static EVP_PKEY *decode(const char *label, const uint8_t *der, long len)
{
    if (strcmp(label, PEM_STRING_PUBLIC) == 0)
        return d2i_PUBKEY(NULL, &der, len);
    return strcmp(label, PEM_STRING_PKCS8INF) == 0 ? d2i_AutoPrivateKey(NULL, &der, len) : NULL;
}

bool key_take_pem(struct slice *pem, struct key *out, struct error *err)
{
    size_t start = slice_find(*pem, SLICE("-----BEGIN "));
    char *label = NULL, *headers = NULL;
    uint8_t *der = NULL;
    long len = 0;

    *out = (struct key){0};
    if (start == SLICE_NOWHERE)
        return true;
    *pem = slice_skip(*pem, start);
    AUTO(bio_free) BIO *bio = pem->len < INT_MAX ? BIO_new_mem_buf(pem->ptr, (int)pem->len) : NULL;

    if (bio && PEM_read_bio(bio, &label, &headers, &der, &len)) {
        out->handle = decode(label, der, len);
        *pem = slice_skip(*pem, pem->len - BIO_ctrl_pending(bio));
    }
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_clear_free(der, (size_t)len);
    ERR_clear_error();
    if (out->handle && find_kind(out))
        return true;
    key_free(out);
    return fail_as(err, ERROR_INVALID, "a PEM block is damaged, or is no P-256 or Ed25519 key");
}

static bool drain(BIO *bio, bool written, struct buffer *out, struct error *err)
{
    char *text;

    if (!written)
        return fail(err, "a key could not be written");
    long len = BIO_get_mem_data(bio, &text);

    buffer_add(out, slice_of(text, (size_t)len));
    return buffer_ok(out, err);
}

bool key_write_public(const struct key *key, struct buffer *out, struct error *err)
{
    AUTO(bio_free) BIO *bio = BIO_new(BIO_s_mem());

    return drain(bio, bio && PEM_write_bio_PUBKEY(bio, key->handle), out, err);
}

bool key_write_private(const struct key *key, struct buffer *out, struct error *err)
{
    AUTO(bio_free) BIO *bio = BIO_new(BIO_s_secmem());

    return drain(bio, bio && PEM_write_bio_PrivateKey(bio, key->handle, NULL, NULL, 0, NULL, NULL),
                 out, err);
}

bool key_fingerprint(const struct key *key, struct digest *out, struct error *err)
{
    AUTO(bio_free) BIO *bio = BIO_new(BIO_s_mem());
    AUTO_BUFFER struct buffer der = buffer_new(KIB);

    return drain(bio, bio && i2d_PUBKEY_bio(bio, key->handle), &der, err) &&
           digest_bytes(buffer_slice(&der), out, err);
}

bool key_write_raw(const struct key *key, struct buffer *out, struct error *err)
{
    uint8_t raw[ED25519_KEY_BYTES];
    size_t len = sizeof raw;

    if (!EVP_PKEY_get_raw_public_key(key->handle, raw, &len))
        return fail(err, "a key could not be written");
    buffer_add(out, slice_of(raw, len));
    return buffer_ok(out, err);
}

static const EVP_MD *hash_for(const struct key *key)
{
    return key->kind == KEY_P256 ? EVP_sha256() : NULL;
}

bool key_sign(const struct key *key, struct slice message, struct buffer *out, struct error *err)
{
    AUTO(context_free) EVP_MD_CTX *context = EVP_MD_CTX_new();
    uint8_t signature[SIGNATURE_MAX_BYTES];
    size_t len = sizeof signature;

    if (!context || EVP_DigestSignInit(context, NULL, hash_for(key), NULL, key->handle) != 1 ||
        EVP_DigestSign(context, signature, &len, message.ptr, message.len) != 1)
        return fail(err, "signing failed: the newest key has no private half");
    buffer_add(out, slice_of(signature, len));
    return buffer_ok(out, err);
}

bool key_verify(const struct key *key, struct slice message, struct slice signature)
{
    AUTO(context_free) EVP_MD_CTX *context = EVP_MD_CTX_new();

    return context && EVP_DigestVerifyInit(context, NULL, hash_for(key), NULL, key->handle) == 1 &&
           EVP_DigestVerify(context, signature.ptr, signature.len, message.ptr, message.len) == 1;
}

void buffer_wipe(struct buffer *buffer)
{
    if (buffer->ptr)
        OPENSSL_cleanse(buffer->ptr, buffer->cap);
    buffer_free(buffer);
}
