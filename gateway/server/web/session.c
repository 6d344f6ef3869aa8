#include "server/web/session.h"

#include "server/web/cookie.h"
#include "server/web/page.h"
#include "state/audit/audit.h"

#define COOKIE "lazaret_session"
/* Use is noted this many times in an idle time, so that most requests write nothing. */
enum { NOTES_PER_IDLE_TIME = 24 };

static bool stored_name(struct slice secret, struct digest_text *out, struct error *err)
{
    struct digest digest;

    if (!digest_bytes(secret, &digest, err))
        return false;
    *out = digest_format(&digest);
    return true;
}

const char *session_destination(const char *next)
{
    if (!next || next[0] != '/' || next[1] == '/' || strlen(next) > TARGET_MAX_BYTES)
        return "/";
    /* A browser reads a backslash as a slash, and drops tabs and line ends. */
    for (const unsigned char *c = (const unsigned char *)next; *c; c++)
        if (*c <= ' ' || *c > '~' || *c == '\\')
            return "/";
    return next;
}

/* Drops this browser's session, and all that are past their lifetime. */
static bool forget(const struct exchange *exchange, struct db *db, struct error *err)
{
    int64_t lifetime = (int64_t)exchange->gateway->config.limits.session_lifetime;
    struct digest_text name;

    return stored_name(cookie_get(exchange, COOKIE), &name, err) &&
           db_run(db, err, "DELETE FROM sessions WHERE digest = $1 OR created_at < $2", name.text,
                  clock_now() - lifetime);
}

bool session_start(struct exchange *exchange, struct db *db, const struct sign_in *sign_in,
                   struct error *err)
{
    AUTO_PRINCIPAL struct principal user = {0};
    struct digest_text name;
    struct secret secret;

    if (!principal_by_id(db, sign_in->user, &user, err))
        return false;
    if (!user.roles)
        return fail_as(err, ERROR_UNAUTHENTICATED, "this account is disabled");
    if (!forget(exchange, db, err) || !secret_new("lzsession", &secret, err) ||
        !stored_name(slice_text(secret.text), &name, err) ||
        !db_run(db, err,
                "INSERT INTO sessions (digest, holder, token, created_at, seen_at)"
                " VALUES ($1, $2, $3, $4, $4)",
                name.text, sign_in->user, sign_in->token, clock_now()) ||
        !audit_record(db, &(struct audit_event){user.tenant, "signed-in", user.name, NULL},
                      json_pack("{ss ss*}", "method", sign_in->method, "token", sign_in->token),
                      err))
        return false;
    cookie_set(exchange, COOKIE, secret.text);
    return page_redirect(exchange, "%s", session_destination(sign_in->next));
}

bool session_end(struct exchange *exchange, struct db *db, struct error *err)
{
    const struct principal *user = &exchange->caller;

    cookie_set(exchange, COOKIE, NULL);
    return forget(exchange, db, err) &&
           audit_record(db, &(struct audit_event){user->tenant, "signed-out", user->name, NULL},
                        json_object(), err);
}

static bool find_live(struct exchange *exchange, const char *name, json_t **session,
                      struct error *err)
{
    const struct limits *limits = &exchange->gateway->config.limits;
    AUTO_DB struct db *db = NULL;
    int64_t now = clock_now();

    return db_connect(exchange->gateway->store, &db, err) &&
           db_one(db, session, err,
                  "SELECT sessions.holder, seen_at FROM sessions"
                  " LEFT JOIN tokens ON tokens.id = token"
                  " WHERE sessions.digest = $1 AND sessions.created_at > $2 AND seen_at > $3"
                  " AND (token IS NULL OR (expires_at > $4 AND disabled_at IS NULL))",
                  name, now - (int64_t)limits->session_lifetime,
                  now - (int64_t)limits->session_idle_time, now) &&
           (!*session ||
            principal_by_id(db, json_get_text(*session, "holder"), &exchange->caller, err));
}

bool session_authenticate(struct exchange *exchange, struct error *err)
{
    int64_t idle_time = (int64_t)exchange->gateway->config.limits.session_idle_time;
    struct slice secret = cookie_get(exchange, COOKIE);
    AUTO_JSON json_t *session = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest_text name;

    if (!secret.len)
        return true;
    if (!stored_name(secret, &name, err) || !find_live(exchange, name.text, &session, err))
        return false;
    if (!session ||
        clock_now() - json_get_int(session, "seen_at") < idle_time / NOTES_PER_IDLE_TIME)
        return true;
    return db_begin(exchange->gateway->store, &db, err) &&
           db_run(db, err, "UPDATE sessions SET seen_at = $2 WHERE digest = $1", name.text,
                  clock_now()) &&
           db_commit(db, err);
}

/* Only the cookie's holder can work it out: the database's digest does not give it. */
static bool csrf_digest(const struct exchange *exchange, struct digest *out, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};

    hasher_add(&hasher, SLICE("csrf\n"));
    hasher_add(&hasher, cookie_get(exchange, COOKIE));
    return hasher_finish(&hasher, out, err);
}

bool session_csrf_token(const struct exchange *exchange, struct digest_text *out, struct error *err)
{
    struct digest digest;

    if (!csrf_digest(exchange, &digest, err))
        return false;
    *out = digest_format(&digest);
    return true;
}

/* What the browser itself says. A request with neither header is not a browser's. */
static bool is_same_origin(const struct exchange *exchange)
{
    const char *site = exchange_header(exchange, "Sec-Fetch-Site");
    const char *origin = exchange_header(exchange, "Origin");

    if (site)
        return names_find(NAMES("same-origin", "none"), site) >= 0;
    return !origin || strcmp(origin, exchange->gateway->url) == 0;
}

bool session_check_origin(struct exchange *exchange, struct error *err)
{
    const char *sent = exchange->json ? json_get_text(exchange->json, "csrf")
                                      : exchange_header(exchange, "X-CSRF-Token");
    struct digest expected, given;

    if (!is_same_origin(exchange))
        return fail_as(err, ERROR_FORBIDDEN, "another site sent this request, so it was refused");
    if (exchange->route->roles & ROLE_ANYONE) /* signing in, which uses no session */
        return true;
    if (!csrf_digest(exchange, &expected, err))
        return false;
    return (sent && digest_parse(sent, &given) && digest_equal(&given, &expected)) ||
           fail_as(err, ERROR_FORBIDDEN,
                   "this form is from an earlier sign-in. Go back, reload the page and try again");
}
