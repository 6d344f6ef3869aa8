#include "flow/notify/oauth.h"

#include <sys/param.h>

enum { REASON_MAX_BYTES = 300, LIFETIME_MAX_SECONDS = 3600 };

bool oauth_read(const struct config *config, struct node node, struct arena *arena,
                struct oauth **out, struct error *err)
{
    struct node url = node_get(node, "tokenUrl"), client = node_get(node, "clientId");
    struct node secret = node_get(node, "clientSecretFile");
    struct node refresh = node_get(node, "refreshTokenFile");
    const char *refresh_token = "";

    if (!node.value)
        return true;
    struct oauth *oauth = *out = arena_alloc(arena, 1, sizeof *oauth);

    if (!oauth)
        return fail_memory(err);
    if (!node_mapping(node,
                      NAMES("tokenUrl", "clientId", "clientSecretFile", "refreshTokenFile", "scope",
                            "caFile"),
                      err) ||
        !node_require(url, err) || !node_text(url, &oauth->endpoint.url, err) ||
        !node_require(client, err) || !node_text(client, &oauth->client_id, err) ||
        (!refresh.value && !node_require(secret, err)) ||
        !config_secret(config, secret, arena, &oauth->client_secret, err) ||
        !config_secret(config, refresh, arena, &refresh_token, err) ||
        !node_text(node_get(node, "scope"), &oauth->scope, err) ||
        !config_path(config, node_get(node, "caFile"), arena, &oauth->endpoint.ca_file, err))
        return false;
    if (!url_is_protected(oauth->endpoint.url))
        return node_fail(url, err, "tokenUrl must start with https://, or http:// on loopback");
    return (slice_to_text(slice_text(refresh_token), oauth->refresh_token, OAUTH_TOKEN_MAX_BYTES) &&
            (!refresh.value || refresh_token[0])) ||
           node_fail(refresh, err, "the file must hold one refresh token");
}

static bool write_form(const struct oauth *oauth, struct buffer *form, struct error *err)
{
    form_add(form, "grant_type", oauth->refresh_token[0] ? "refresh_token" : "client_credentials");
    form_add(form, "client_id", oauth->client_id);
    if (oauth->client_secret)
        form_add(form, "client_secret", oauth->client_secret);
    if (oauth->refresh_token[0])
        form_add(form, "refresh_token", oauth->refresh_token);
    if (oauth->scope)
        form_add(form, "scope", oauth->scope);
    return buffer_ok(form, err);
}

static bool fail_refused(long status, const json_t *reply, struct error *err)
{
    const char *code = json_get_text(reply, "error");
    AUTO_JSON json_t *reason =
        json_visible(slice_text(json_get_text(reply, "error_description")), REASON_MAX_BYTES);

    return fail_as(err, ERROR_UNAVAILABLE, "the mail's token endpoint answered %ld (%s) %.*s",
                   status, name_is_valid(code) ? code : "no token",
                   SLICE_ARGS(slice_text(json_string_value(reason))));
}

static bool keep_token(const json_t *reply, const char *name, char *out)
{
    struct slice token = slice_text(json_get_text(reply, name));

    return token.len && slice_to_text(token, out, OAUTH_TOKEN_MAX_BYTES);
}

bool oauth_renew(struct oauth *oauth, const atomic_bool *cancel, struct error *err)
{
    AUTO_BUFFER struct buffer form = buffer_new(64 * KIB);
    AUTO_BUFFER struct buffer body = buffer_new(64 * KIB);
    struct outbound order = oauth->endpoint;
    AUTO_JSON json_t *reply = NULL;
    long status;

    if (!write_form(oauth, &form, err))
        return false;
    order.body = buffer_slice(&form);
    order.cancel = cancel;
    if (!outbound_request(&order, NAMES("Accept: application/json"), &status, &body, err))
        return fail_within(err, "the mail's token endpoint");
    if (!json_parse(buffer_slice(&body), &reply, err) || status != 200 ||
        !keep_token(reply, "access_token", oauth->access_token))
        return fail_refused(status, reply, err);
    keep_token(reply, "refresh_token", oauth->refresh_token);
    int64_t seconds = MIN(MAX(json_get_int(reply, "expires_in"), 0), LIFETIME_MAX_SECONDS);

    oauth->renew_at = clock_monotonic() + seconds * SECOND_MS - MINUTE_MS;
    return true;
}
