/* A JSON POST, signed as the Standard Webhooks specification describes. */
#include <inttypes.h>
#include <stdio.h>

#include "common/crypto/encoding.h"
#include "common/crypto/hmac.h"
#include "flow/notify/channel.h"

enum { PAYLOAD_FORMAT = 1, KEY_MIN_BYTES = 24 };

static bool write_payload(const struct message *message, struct buffer *out, struct error *err)
{
    AUTO_JSON json_t *payload =
        json_pack("{si ss ss s{ss ss ss ss? ss ss}}", "format", PAYLOAD_FORMAT, "type",
                  message->topic->type, "timestamp", clock_format(message->created_at).text, "data",
                  "tenant", message->tenant, "job", message->job, "user", message->user, "email",
                  message->email, "subject", message->topic->subject, "url", message->url);

    return json_write(payload, out, err);
}

static bool sign(struct slice key, const char *id, int64_t seconds, struct slice body,
                 struct buffer *header, struct error *err)
{
    AUTO_BUFFER struct buffer content = buffer_new(32 * KIB);
    struct digest mac;

    buffer_printf(&content, "%s.%" PRId64 ".", id, seconds);
    buffer_add(&content, body);
    if (!buffer_ok(&content, err) || !hmac_sha256(key, buffer_slice(&content), &mac, err))
        return false;
    buffer_add_text(header, "Webhook-Signature: v1,");
    base64_encode(slice_of(mac.bytes, sizeof mac.bytes), header);
    return buffer_ok(header, err);
}

static bool send_webhook(const struct channel *channel, const struct message *message,
                         struct error *err)
{
    AUTO_BUFFER struct buffer body = buffer_new(16 * KIB);
    AUTO_BUFFER struct buffer signature = buffer_new(KIB);
    struct outbound order = channel->server;
    int64_t seconds = clock_now() / SECOND_MS;
    char id[128], time[64];
    long status;

    if (!write_payload(message, &body, err) ||
        !sign(channel->key, message->id, seconds, buffer_slice(&body), &signature, err))
        return false;
    snprintf(id, sizeof id, "Webhook-Id: %s", message->id);
    snprintf(time, sizeof time, "Webhook-Timestamp: %" PRId64, seconds);
    order.body = buffer_slice(&body);
    return outbound_request(
               &order, NAMES("Content-Type: application/json", id, time, buffer_text(&signature)),
               &status, NULL, err) &&
           (status / 100 == 2 ||
            fail_as(err, ERROR_UNAVAILABLE, "the webhook answered %ld", status));
}

static bool read_key(const struct config *config, struct node node, struct arena *arena,
                     struct slice *out, struct error *err)
{
    AUTO_BUFFER struct buffer key = buffer_new(KIB);
    const char *secret = NULL;

    if (!node_require(node, err) || !config_secret(config, node, arena, &secret, err))
        return false;
    struct slice text = slice_text(secret);

    slice_strip_prefix(&text, SLICE("whsec_"));
    if (!base64_decode(text, &key) || key.failed || key.len < KEY_MIN_BYTES)
        return node_fail(node, err,
                         "the file must hold at least %d random bytes in base64. Make one with "
                         "`openssl rand -base64 32`",
                         KEY_MIN_BYTES);
    *out = slice_of(arena_copy(arena, buffer_slice(&key)), key.len);
    return out->ptr || fail_memory(err);
}

bool webhook_read(const struct config *config, struct node node, struct arena *arena,
                  struct channel *out, struct error *err)
{
    struct node name = node_get(node, "name"), url = node_get(node, "url");

    *out = (struct channel){.send = send_webhook};
    return node_mapping(node, NAMES("name", "url", "secretFile", "tenant", "caFile"), err) &&
           node_require(name, err) && node_name(name, &out->name, err) && node_require(url, err) &&
           node_text(url, &out->server.url, err) &&
           (url_is_protected(out->server.url) ||
            node_fail(url, err, "url must start with https://, or with http:// on loopback")) &&
           node_name(node_get(node, "tenant"), &out->tenant, err) &&
           config_path(config, node_get(node, "caFile"), arena, &out->server.ca_file, err) &&
           read_key(config, node_get(node, "secretFile"), arena, &out->key, err);
}
