#include "common/net/sigv4.h"

#include <time.h>

#include "common/base/clock.h"
#include "common/crypto/hmac.h"

#define ALGORITHM "AWS4-HMAC-SHA256"
#define CANONICAL_MAX_BYTES (128 * KIB)

struct signing {
    const struct s3_client *client;
    struct slice base_path; /* of the client's URL */
    const char *payload;
    char day[16], time[32];
    struct buffer names, canonical;
};

static void signing_free(struct signing *signing)
{
    buffer_free(&signing->names);
    buffer_free(&signing->canonical);
}

static bool add_headers(struct signing *signing, json_t *lines, struct error *err)
{
    struct slice url = slice_text(signing->client->url), host;
    const char *token = signing->client->keys->token;
    time_t now = clock_now() / SECOND_MS;
    struct tm parts;

    if (!gmtime_r(&now, &parts) || !strftime(signing->day, sizeof signing->day, "%Y%m%d", &parts) ||
        !strftime(signing->time, sizeof signing->time, "%Y%m%dT%H%M%SZ", &parts))
        return fail(err, "cannot tell the time");
    url = slice_skip(url, slice_find(url, SLICE("://")) + strlen("://"));
    struct slice rest = url;

    slice_split(&rest, '/', &host);
    signing->base_path = slice_skip(url, host.len);
    return json_push(lines, json_sprintf("host: %.*s", SLICE_ARGS(host)), err) &&
           json_push(lines, json_sprintf("x-amz-date: %s", signing->time), err) &&
           json_push(lines, json_sprintf("x-amz-content-sha256: %s", signing->payload), err) &&
           (!token[0] || json_push(lines, json_sprintf("x-amz-security-token: %s", token), err));
}

/* The signed header whose name comes next after `*name`. False if there is none. */
static bool next_header(const json_t *lines, struct slice *name, struct slice *value)
{
    struct slice after = *name;
    bool is_found = false;

    for (size_t i = 0; i < json_array_size(lines); i++) {
        struct slice rest = slice_text(json_string_value(json_array_get(lines, i))), own;

        slice_split(&rest, ':', &own);
        if ((slice_is(own, "host") || slice_starts_with(own, SLICE("x-amz-"))) &&
            slice_compare(own, after) > 0 && (!is_found || slice_compare(own, *name) < 0)) {
            *name = own;
            *value = slice_trim(rest);
            is_found = true;
        }
    }
    return is_found;
}

static bool write_canonical(struct signing *signing, const struct peer_request *request,
                            const json_t *lines, struct error *err)
{
    struct slice query = slice_text(request->target), path, name = SLICE(""), value = name;
    struct buffer *out = &signing->canonical, *names = &signing->names;

    slice_split(&query, '?', &path);
    buffer_printf(out, "%s\n%.*s%.*s\n%.*s\n", request->method, SLICE_ARGS(signing->base_path),
                  SLICE_ARGS(path), SLICE_ARGS(query));
    while (next_header(lines, &name, &value)) {
        buffer_printf(out, "%.*s:%.*s\n", SLICE_ARGS(name), SLICE_ARGS(value));
        buffer_printf(names, "%s%.*s", names->len ? ";" : "", SLICE_ARGS(name));
    }
    buffer_printf(out, "\n%s\n%s", buffer_text(names), signing->payload);
    return buffer_ok(names, err) && buffer_ok(out, err);
}

static bool compute(const struct signing *signing, const char *scope, struct digest *out,
                    struct error *err)
{
    AUTO_BUFFER struct buffer secret = buffer_new(KIB);
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    struct digest key;

    if (!digest_bytes(buffer_slice(&signing->canonical), out, err))
        return false;
    buffer_printf(&text, ALGORITHM "\n%s\n%s\n%s", signing->time, scope, digest_hex(out).text);
    buffer_printf(&secret, "AWS4%s", signing->client->keys->secret);
    if (!buffer_ok(&text, err) || !buffer_ok(&secret, err) ||
        !hmac_sha256(buffer_slice(&secret), slice_text(signing->day), out, err))
        return false;
    for (const char *const *part =
             NAMES(signing->client->region, "s3", "aws4_request", buffer_text(&text));
         *part; part++) {
        key = *out;
        if (!hmac_sha256(slice_of(key.bytes, sizeof key.bytes), slice_text(*part), out, err))
            return false;
    }
    return true;
}

bool sigv4_sign(const struct s3_client *client, const struct peer_request *request, json_t *lines,
                struct error *err)
{
    AUTO(signing_free)
    struct signing signing = {
        client, .payload = request->body ? request->body->sha256 : "UNSIGNED-PAYLOAD",
        .names = buffer_new(KIB), .canonical = buffer_new(CANONICAL_MAX_BYTES)};
    AUTO_BUFFER struct buffer scope = buffer_new(KIB);
    struct digest signature;

    if (!add_headers(&signing, lines, err) || !write_canonical(&signing, request, lines, err))
        return false;
    buffer_printf(&scope, "%s/%s/s3/aws4_request", signing.day, client->region);
    return buffer_ok(&scope, err) && compute(&signing, buffer_text(&scope), &signature, err) &&
           json_push(lines,
                     json_sprintf("Authorization: " ALGORITHM
                                  " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                                  client->keys->access, buffer_text(&scope),
                                  buffer_text(&signing.names), digest_hex(&signature).text),
                     err);
}
