#include "server/oidc/oidc.h"

#include <stdio.h>

#include "common/crypto/encoding.h"
#include "common/crypto/hmac.h"
#include "common/net/outbound.h"
#include "server/oidc/account.h"
#include "server/oidc/provider.h"
#include "server/web/cookie.h"
#include "server/web/session.h"

#define COOKIE "lazaret_oidc"
#define CALLBACK_PATH "/auth/oidc/callback"
enum { SECRET_MIN_BYTES = 64, NEXT_MAX_BYTES = 2000 };

bool oidc_open(const struct config *config, struct oidc **out, struct error *err)
{
    return ((*out = calloc(1, sizeof **out)) || fail_memory(err)) &&
           oidc_settings_read(config, &(*out)->settings, err);
}

void oidc_close(struct oidc *oidc)
{
    if (!oidc)
        return;
    json_release(&oidc->metadata);
    arena_free(&oidc->settings.arena);
    free(oidc);
}

struct flow {
    struct digest_text state, nonce, verifier;
    char redirect_uri[400];
};

static bool derive(struct slice secret, const char *purpose, struct digest_text *out,
                   struct error *err)
{
    struct digest mac;

    if (!hmac_sha256(secret, slice_text(purpose), &mac, err))
        return false;
    *out = digest_hex(&mac);
    return true;
}

static bool flow_derive(const struct exchange *exchange, struct slice secret, struct flow *out,
                        struct error *err)
{
    if (!exchange->front->oidc->settings.issuer)
        return fail_as(err, ERROR_NOT_FOUND, "this gateway has no sign-in provider");
    snprintf(out->redirect_uri, sizeof out->redirect_uri, "%s" CALLBACK_PATH,
             exchange->gateway->url);
    return derive(secret, "state", &out->state, err) && derive(secret, "nonce", &out->nonce, err) &&
           derive(secret, "verifier", &out->verifier, err);
}

/* RFC 7636's S256: base64url, with no padding. */
static bool add_challenge(struct buffer *query, const char *verifier, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    struct digest digest;

    if (!digest_bytes(slice_text(verifier), &digest, err))
        return false;
    base64_encode(slice_of(digest.bytes, sizeof digest.bytes), &text);
    buffer_add_text(query, "&code_challenge_method=S256&code_challenge=");
    for (const char *c = buffer_text(&text); *c && *c != '='; c++)
        buffer_add_byte(query, *c == '+' ? '-' : *c == '/' ? '_' : (uint8_t)*c);
    return buffer_ok(&text, err);
}

static bool write_query(const struct oidc_settings *settings, const struct flow *flow,
                        struct buffer *query, struct error *err)
{
    form_add(query, "response_type", "code");
    form_add(query, "client_id", settings->client_id);
    form_add(query, "redirect_uri", flow->redirect_uri);
    form_add(query, "state", flow->state.text);
    form_add(query, "nonce", flow->nonce.text);
    form_add(query, "scope", "openid");
    for (const char *const *scope = settings->scopes; *scope; scope++) {
        if (strcmp(*scope, "openid") == 0)
            continue;
        buffer_add_text(query, "%20");
        percent_encode(query, slice_text(*scope), "");
    }
    return add_challenge(query, flow->verifier.text, err) && buffer_ok(query, err);
}

static bool sign_in_begin(struct exchange *exchange, struct error *err)
{
    const char *next = session_destination(json_get_text(exchange->target.query, "next"));
    struct oidc *oidc = exchange->front->oidc;
    AUTO_BUFFER struct buffer query = buffer_new(16 * KIB);
    AUTO_BUFFER struct buffer cookie = buffer_new(4 * KIB);
    AUTO_JSON json_t *metadata = NULL;
    struct secret secret;
    struct flow flow;

    if (!secret_new("flow", &secret, err) ||
        !flow_derive(exchange, slice_text(secret.text), &flow, err) ||
        !provider_metadata(oidc, &metadata, err) ||
        !write_query(&oidc->settings, &flow, &query, err))
        return false;
    const char *endpoint = json_get_text(metadata, "authorization_endpoint");

    /* Unasked, the provider would sign the same person in again. */
    if (json_object_get(exchange->target.query, "switch"))
        form_add(&query, "prompt", "login");
    buffer_printf(&cookie, "%s.", secret.text);
    base64_encode(slice_text(strlen(next) <= NEXT_MAX_BYTES ? next : "/"), &cookie);
    cookie_set(exchange, COOKIE, buffer_text(&cookie));
    exchange->response.status = 303;
    response_header(&exchange->response, "Location", "%s%c%s", endpoint,
                    strchr(endpoint, '?') ? '&' : '?', buffer_text(&query));
    return buffer_ok(&cookie, err);
}

static bool check_answer(const json_t *query, const struct oidc_settings *settings,
                         const json_t *metadata, struct error *err)
{
    const json_t *issuer = json_object_get(query, "iss");
    const char *word = json_get_text(query, "error");

    /* RFC 9207: a provider that says it names itself in its answers must do so. */
    if ((issuer || json_get_bool(metadata, "authorization_response_iss_parameter_supported")) &&
        !json_text_is(issuer, settings->issuer))
        return fail_as(err, ERROR_FORBIDDEN, "this answer is not from the sign-in provider");
    return (!word && json_get_text(query, "code")) ||
           fail_as(err, ERROR_FORBIDDEN, "the sign-in provider did not sign you in (%s)",
                   name_is_valid(word) ? word : "no reason");
}

static bool learn_claims(const struct exchange *exchange, struct slice secret, json_t **claims,
                         bool *is_partial, struct error *err)
{
    const json_t *query = exchange->target.query;
    struct oidc *oidc = exchange->front->oidc;
    AUTO_JSON json_t *metadata = NULL;
    struct flow flow;

    if (!flow_derive(exchange, secret, &flow, err))
        return false;
    if (secret.len < SECRET_MIN_BYTES ||
        !json_text_is(json_object_get(query, "state"), flow.state.text))
        return fail_as(err, ERROR_FORBIDDEN,
                       "this sign-in was not the last one begun in this browser. Start again");
    struct redemption redemption = {json_get_text(query, "code"), flow.verifier.text,
                                    flow.nonce.text, flow.redirect_uri};

    return provider_metadata(oidc, &metadata, err) &&
           check_answer(query, &oidc->settings, metadata, err) &&
           provider_redeem(&oidc->settings, metadata, &redemption, claims, is_partial, err);
}

static bool sign_in_finish(struct exchange *exchange, struct error *err)
{
    struct slice rest = cookie_get(exchange, COOKIE), secret;
    AUTO_BUFFER struct buffer next = buffer_new(NEXT_MAX_BYTES + 1);
    struct admission admission = {0};
    AUTO_JSON json_t *claims = NULL;
    AUTO_DB struct db *db = NULL;
    bool is_partial = false;

    slice_split(&rest, '.', &secret);
    if (!learn_claims(exchange, secret, &claims, &is_partial, err) ||
        !db_begin(exchange->gateway->store, &db, err) ||
        !account_admit(db, &exchange->front->oidc->settings, claims, is_partial, &admission, err))
        return false;
    if (admission.refusal)
        return db_commit(db, err) && fail_as(err, ERROR_FORBIDDEN, "%s", admission.refusal);
    struct session_order order = {admission.user.text, "oidc", NULL};
    const char *destination = base64_decode(rest, &next) ? buffer_text(&next) : NULL;

    cookie_set(exchange, COOKIE, NULL);
    return session_start(exchange, db, &order, destination, err) && db_commit(db, err);
}

const struct route oidc_routes[] = {
    {"GET", "/auth/oidc", ROLE_ANYONE | VIA_SESSION, sign_in_begin, BODY_NONE, NULL, NULL},
    {"GET", CALLBACK_PATH, ROLE_ANYONE | VIA_SESSION, sign_in_finish, BODY_NONE, NULL, NULL},
    {0},
};
