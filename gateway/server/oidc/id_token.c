#include "server/oidc/id_token.h"

#include <cjose/cjose.h>

#include "common/base/clock.h"
#include "common/base/names.h"

enum { CLOCK_SKEW_SECONDS = 60, SUBJECT_MAX_BYTES = 255, RSA_MIN_BITS = 2048 };

/* Public-key signatures only: with `none` or a MAC, a token could vouch for itself. */
static const struct algorithm {
    const char *name, *key_type;
} algorithms[] = {
    {"RS256", "RSA"}, {"RS384", "RSA"}, {"RS512", "RSA"}, {"PS256", "RSA"}, {"PS384", "RSA"},
    {"PS512", "RSA"}, {"ES256", "EC"},  {"ES384", "EC"},  {"ES512", "EC"},
};

static bool refuse(struct error *err, const char *fault)
{
    return fail_as(err, ERROR_FORBIDDEN, "the sign-in provider's ID token %s", fault);
}

static void jws_release(cjose_jws_t **jws)
{
    cjose_jws_release(*jws);
}

/* cjose aborts on base64 whose first '=' leaves one character over. `text` may have several parts,
 * with dots between. */
static bool is_safe_to_decode(const char *text)
{
    struct slice rest = slice_text(text), part, digits;

    while (rest.len) {
        slice_split(&rest, '.', &part);
        slice_split(&part, '=', &digits);
        if (digits.len % 4 == 1)
            return false;
    }
    return true;
}

/* cjose is shown only the members that make up a public key. */
static cjose_jwk_t *import_key(const json_t *key)
{
    AUTO_JSON json_t *public = json_pack("{sO sO*}", "kty", json_object_get(key, "kty"), "crv",
                                         json_object_get(key, "crv"));

    for (const char *const *name = NAMES("x", "y", "n", "e"); public && *name; name++) {
        json_t *value = json_object_get(key, *name);

        if (value && (!is_safe_to_decode(json_string_value(value)) ||
                      json_object_set(public, *name, value) != 0))
            return NULL;
    }
    return public ? cjose_jwk_import_json(public, NULL) : NULL;
}

static const struct algorithm *algorithm_of(const json_t *header)
{
    for (size_t i = 0; i < COUNT(algorithms); i++)
        if (json_text_is(json_object_get(header, "alg"), algorithms[i].name))
            return &algorithms[i];
    return NULL;
}

static bool is_absent_or(const json_t *object, const char *member, const char *text)
{
    const json_t *value = json_object_get(object, member);

    return !value || (text && json_text_is(value, text));
}

static bool fits(const json_t *key, const json_t *header, const struct algorithm *algorithm)
{
    return json_text_is(json_object_get(key, "kty"), algorithm->key_type) &&
           is_absent_or(key, "use", "sig") && is_absent_or(key, "alg", algorithm->name) &&
           is_absent_or(header, "kid", json_get_text(key, "kid"));
}

static bool is_signed_by(cjose_jws_t *jws, const json_t *key)
{
    cjose_jwk_t *jwk = import_key(key);

    if (!jwk)
        return false;
    bool is_strong = cjose_jwk_get_kty(jwk, NULL) != CJOSE_JWK_KTY_RSA ||
                     cjose_jwk_get_keysize(jwk, NULL) >= RSA_MIN_BITS;
    bool is_signed = is_strong && cjose_jws_verify(jws, jwk, NULL);

    cjose_jwk_release(jwk);
    return is_signed;
}

static bool check_signature(cjose_jws_t *jws, const json_t *keys, struct error *err)
{
    const json_t *header = cjose_jws_get_protected(jws);
    const struct algorithm *algorithm = algorithm_of(header);
    json_t *key;
    size_t i;

    if (!algorithm || json_object_get(header, "crit"))
        return refuse(err, "is not signed in a way that the gateway accepts");
    json_array_foreach (json_object_get(keys, "keys"), i, key)
        if (fits(key, header, algorithm) && is_signed_by(jws, key))
            return true;
    return refuse(err, "is not signed by any of its keys");
}

/* With other audiences beside it, this client must be the party that it was issued to. */
static bool is_for(const json_t *claims, const char *client)
{
    const json_t *audience = json_object_get(claims, "aud");

    return (json_text_is(audience, client) || json_array_has_text(audience, client)) &&
           is_absent_or(claims, "azp", client) &&
           (json_array_size(audience) <= 1 || json_object_get(claims, "azp"));
}

static bool check_claims(const json_t *claims, const struct expected_claims *expected,
                         struct error *err)
{
    double now = (double)clock_now() / SECOND_MS;
    size_t subject_len = slice_text(json_get_text(claims, "sub")).len;

    if (!json_text_is(json_object_get(claims, "iss"), expected->issuer))
        return refuse(err, "is from another issuer");
    if (!is_for(claims, expected->client_id))
        return refuse(err, "is for another client");
    if (!json_text_is(json_object_get(claims, "nonce"), expected->nonce))
        return refuse(err, "is from another sign-in");
    if (json_number_value(json_object_get(claims, "exp")) + CLOCK_SKEW_SECONDS < now)
        return refuse(err, "has expired. Check the clocks of both servers");
    if (json_number_value(json_object_get(claims, "iat")) - CLOCK_SKEW_SECONDS > now ||
        json_number_value(json_object_get(claims, "nbf")) - CLOCK_SKEW_SECONDS > now)
        return refuse(err, "is not valid yet. Check the clocks of both servers");
    return (subject_len > 0 && subject_len <= SUBJECT_MAX_BYTES) || refuse(err, "names nobody");
}

bool id_token_verify(const char *token, const json_t *keys, const struct expected_claims *expected,
                     json_t **claims, struct error *err)
{
    AUTO(jws_release)
    cjose_jws_t *jws =
        token && is_safe_to_decode(token) ? cjose_jws_import(token, strlen(token), NULL) : NULL;
    AUTO_JSON json_t *payload = NULL;
    uint8_t *bytes;
    size_t len;

    if (!jws)
        return refuse(err, "is missing or malformed");
    if (!check_signature(jws, keys, err))
        return false;
    if (!cjose_jws_get_plaintext(jws, &bytes, &len, NULL) ||
        !json_parse(slice_of(bytes, len), &payload, err))
        return refuse(err, "is malformed");
    if (!check_claims(payload, expected, err))
        return false;
    *claims = TAKE(payload);
    return true;
}
