#include "server/oidc/provider.h"

#include "common/crypto/encoding.h"
#include "common/net/outbound.h"
#include "server/oidc/claims.h"
#include "server/oidc/id_token.h"
#include "state/node/log.h"

#define METADATA_LIFETIME_MS (5 * MINUTE_MS)
#define OPTIONAL_USERINFO_MS (3 * SECOND_MS)
#define REPLY_MAX_BYTES MIB
#define ACCEPT_JSON "Accept: application/json"

/* An OAuth error code, if it is one plain word. */
static const char *error_word(const json_t *reply)
{
    return name_is_valid(json_get_text(reply, "error")) ? json_get_text(reply, "error")
                                                        : "no reason";
}

static bool fetch(const char *what, const struct outbound *order, const char *const *headers,
                  json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer body = buffer_new(REPLY_MAX_BYTES);
    AUTO_JSON json_t *reply = NULL;
    long status;

    if (!outbound_request(order, headers, &status, &body, err))
        return fail_within(err, "the sign-in provider's %s", what);
    bool is_object = json_parse(buffer_slice(&body), &reply, err) && json_is_object(reply);

    if (json_text_is(json_object_get(reply, "error"), "invalid_grant"))
        return fail_as(err, ERROR_FORBIDDEN, "this sign-in was used or has expired. Start again");
    if (status != 200 || !is_object)
        return fail_as(err, ERROR_UNAVAILABLE, "the sign-in provider's %s answered %ld (%s)", what,
                       status, is_object ? error_word(reply) : "not JSON");
    *out = TAKE(reply);
    return true;
}

static bool discover(const struct oidc_settings *settings, json_t **out, struct error *err)
{
    static const char *const endpoints[] = {"authorization_endpoint", "token_endpoint", "jwks_uri"};
    AUTO_BUFFER struct buffer url = buffer_new(4 * KIB);
    struct slice issuer = slice_text(settings->issuer);

    slice_strip_suffix(&issuer, SLICE("/"));
    buffer_printf(&url, "%.*s/.well-known/openid-configuration", SLICE_ARGS(issuer));
    struct outbound order = {.url = buffer_text(&url), .ca_file = settings->ca_file};

    if (!buffer_ok(&url, err) || !fetch("discovery document", &order, NAMES(ACCEPT_JSON), out, err))
        return false;
    if (!json_text_is(json_object_get(*out, "issuer"), settings->issuer))
        return fail_as(err, ERROR_UNAVAILABLE,
                       "the sign-in provider names another issuer than oidc.issuer. The two must "
                       "be the same, to the last slash");
    for (size_t i = 0; i < COUNT(endpoints); i++)
        if (!url_is_protected(json_get_text(*out, endpoints[i])))
            return fail_as(err, ERROR_UNAVAILABLE, "the sign-in provider has no https %s",
                           endpoints[i]);
    return true;
}

bool provider_metadata(struct oidc *oidc, json_t **out, struct error *err)
{
    AUTO_JSON json_t *fresh = NULL;

    pthread_mutex_lock(&oidc->lock);
    *out = clock_monotonic() < oidc->metadata_until ? json_incref(oidc->metadata) : NULL;
    pthread_mutex_unlock(&oidc->lock);
    if (*out)
        return true;
    if (!discover(&oidc->settings, &fresh, err))
        return false;
    pthread_mutex_lock(&oidc->lock);
    json_decref(oidc->metadata);
    oidc->metadata = json_incref(fresh);
    oidc->metadata_until = clock_monotonic() + METADATA_LIFETIME_MS;
    pthread_mutex_unlock(&oidc->lock);
    *out = TAKE(fresh);
    return true;
}

/* Basic is the default, and what a provider that lists no method must take. */
static bool takes_basic(const json_t *metadata)
{
    const json_t *methods = json_object_get(metadata, "token_endpoint_auth_methods_supported");

    return !methods || json_array_has_text(methods, "client_secret_basic");
}

static bool request_tokens(const struct oidc_settings *settings, const json_t *metadata,
                           const struct redemption *redemption, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer form = buffer_new(64 * KIB);
    AUTO_BUFFER struct buffer user = buffer_new(4 * KIB);
    AUTO_BUFFER struct buffer password = buffer_new(4 * KIB);
    struct outbound order = {.url = json_get_text(metadata, "token_endpoint"),
                             .ca_file = settings->ca_file};

    form_add(&form, "grant_type", "authorization_code");
    form_add(&form, "code", redemption->code);
    form_add(&form, "code_verifier", redemption->verifier);
    form_add(&form, "redirect_uri", redemption->redirect_uri);
    if (settings->client_secret && takes_basic(metadata)) {
        percent_encode(&user, slice_text(settings->client_id), "");
        percent_encode(&password, slice_text(settings->client_secret), "");
        order.user = buffer_text(&user);
        order.password = buffer_text(&password);
    } else {
        form_add(&form, "client_id", settings->client_id);
        if (settings->client_secret)
            form_add(&form, "client_secret", settings->client_secret);
    }
    order.body = buffer_slice(&form);
    return buffer_ok(&form, err) && buffer_ok(&user, err) && buffer_ok(&password, err) &&
           fetch("token endpoint", &order, NAMES(ACCEPT_JSON), out, err);
}

static bool add_userinfo(const struct oidc_settings *settings, const json_t *metadata,
                         const char *access_token, json_t *claims, struct error *err)
{
    struct outbound order = {.url = json_get_text(metadata, "userinfo_endpoint"),
                             .ca_file = settings->ca_file,
                             .time_ms = claims_settle_grants(settings, claims) &&
                                                claims_name(settings, claims)
                                            ? OPTIONAL_USERINFO_MS
                                            : 0};
    AUTO_JSON json_t *header = json_sprintf("Authorization: Bearer %s", access_token);
    AUTO_JSON json_t *more = NULL;

    if (!fetch("userinfo endpoint", &order, NAMES(ACCEPT_JSON, json_string_value(header)), &more,
               err))
        return false;
    if (!json_equal(json_object_get(more, "sub"), json_object_get(claims, "sub")))
        return fail_as(err, ERROR_FORBIDDEN, "the sign-in provider described someone else");
    /* That one address was verified says nothing of another. */
    if (!json_equal(json_object_get(claims, "email"), json_object_get(more, "email")))
        for (const char *const *proof = EMAIL_PROOFS; *proof; proof++)
            json_object_del(json_object_get(claims, "email") ? more : claims, *proof);
    return json_object_update_missing(claims, more) == 0 || fail_memory(err);
}

static bool lacks_claims(const struct oidc_settings *settings, const json_t *claims)
{
    const char *name = settings->name_claim ? settings->name_claim : "preferred_username";

    return !claims_settle_grants(settings, claims) || !claims_find(claims, name) ||
           !json_object_get(claims, "email") || !claims_email_proof(claims);
}

bool provider_redeem(const struct oidc_settings *settings, const json_t *metadata,
                     const struct redemption *redemption, json_t **claims, bool *is_partial,
                     struct error *err)
{
    struct outbound key_order = {.url = json_get_text(metadata, "jwks_uri"),
                                 .ca_file = settings->ca_file};
    struct expected_claims expected = {settings->issuer, settings->client_id, redemption->nonce};
    AUTO_JSON json_t *tokens = NULL;
    AUTO_JSON json_t *keys = NULL;

    if (!request_tokens(settings, metadata, redemption, &tokens, err) ||
        !fetch("key set", &key_order, NAMES(ACCEPT_JSON), &keys, err) ||
        !id_token_verify(json_get_text(tokens, "id_token"), keys, &expected, claims, err))
        return false;
    const char *access_token = json_get_text(tokens, "access_token");

    if (!access_token || !json_get_text(metadata, "userinfo_endpoint") ||
        !lacks_claims(settings, *claims) ||
        add_userinfo(settings, metadata, access_token, *claims, err))
        return true;
    /* An outage must never pass for the loss of someone's groups. */
    if (err->kind != ERROR_UNAVAILABLE || !claims_settle_grants(settings, *claims))
        return false;
    log_error("userinfo-failed", err, NULL);
    *is_partial = true;
    return true;
}
