#include "common/net/s3.h"

#include <time.h>

#include "common/base/clock.h"
#include "common/net/sigv4.h"

#define CODE_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:-"
enum { BUSY_TRIES = 5, BACK_OFF_MS = 50, MAX_HEADERS = 16 };

bool s3_keys_set(struct s3_keys *keys, struct slice access, struct slice secret, struct slice token)
{
    keys->expires_at = 0;
    return access.len && secret.len && slice_to_text(access, keys->access, sizeof keys->access) &&
           slice_to_text(secret, keys->secret, sizeof keys->secret) &&
           slice_to_text(token, keys->token, sizeof keys->token);
}

bool s3_take_element(struct slice *xml, const char *tag, struct slice *text)
{
    size_t at = slice_find(*xml, slice_text(tag));

    if (at == SLICE_NOWHERE)
        return false;
    *xml = slice_skip(*xml, at + strlen(tag));
    return slice_split(xml, '<', text);
}

bool s3_parse_time(struct slice stamp, int64_t *out)
{
    struct tm parts = {0}, zone = {0};
    char text[64];
    const char *rest =
        slice_to_text(stamp, text, sizeof text) ? strptime(text, "%Y-%m-%dT%T", &parts) : NULL;

    if (!rest || !strptime(rest + strspn(rest, ".0123456789"), "%z", &zone))
        return false;
    *out = (timegm(&parts) - zone.tm_gmtoff) * SECOND_MS;
    return true;
}

void s3_answer_read(long status, struct slice reply, struct s3_answer *out)
{
    struct slice text;

    out->status = status;
    if (status / 100 == 2 || !s3_take_element(&reply, "<Code>", &text) ||
        !slice_to_text(text, out->code, sizeof out->code) ||
        out->code[strspn(out->code, CODE_BYTES)])
        out->code[0] = '\0';
}

bool s3_is_missing(const struct s3_answer *answer)
{
    return answer->status == 404 && names_find(NAMES("", "NoSuchKey"), answer->code) >= 0;
}

/* RequestTimeout comes as a 400. */
bool s3_is_busy(const struct s3_answer *answer)
{
    return (answer->status >= 500 && answer->status != 501) || answer->status == 408 ||
           answer->status == 429 ||
           names_find(NAMES("RequestTimeout", "SlowDown"), answer->code) >= 0;
}

/* MinIO forgets an expired key, and so calls it invalid. */
bool s3_wants_new_keys(const struct s3_answer *answer)
{
    return (answer->status == 400 || answer->status == 403) &&
           names_find(NAMES("", "ExpiredToken", "TokenRefreshRequired", "InvalidToken",
                            "InvalidTokenId", "InvalidAccessKeyId"),
                      answer->code) >= 0;
}

void s3_back_off(unsigned try)
{
    uint32_t least_ms = BACK_OFF_MS << try;

    usleep((least_ms + arc4random_uniform(least_ms)) * 1000);
}

static bool send_signed(const struct s3_client *client, struct peer_request request, long *status,
                        struct error *err)
{
    AUTO_JSON json_t *lines = json_array();
    const char *headers[MAX_HEADERS + 1] = {0};

    for (const char *const *own = request.headers; own && *own; own++)
        if (!json_push(lines, json_string(*own), err))
            return false;
    if (!sigv4_sign(client, &request, lines, err))
        return false;
    if (json_array_size(lines) > MAX_HEADERS)
        return fail(err, "a request has too many headers");
    for (size_t i = 0; i < json_array_size(lines); i++)
        headers[i] = json_string_value(json_array_get(lines, i));
    request.headers = headers;
    return peer_call(client->peer, &request, status, err);
}

bool s3_call(const struct s3_client *client, struct peer_request request, struct s3_answer *out,
             struct error *err)
{
    AUTO_BUFFER struct buffer problem = buffer_new(4 * KIB);

    if (!request.reply)
        request.reply = &problem;
    for (unsigned try = 1;; try++) {
        *out = (struct s3_answer){0};
        if (!send_signed(client, request, &out->status, err))
            return false;
        s3_answer_read(out->status, buffer_slice(request.reply), out);
        if (!s3_is_busy(out) || try == BUSY_TRIES)
            return true;
        s3_back_off(try);
    }
}
