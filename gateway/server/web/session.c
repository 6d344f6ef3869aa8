#include "server/web/session.h"

#include "server/web/cookie.h"

#define COOKIE "lazaret_session"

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

bool session_start(struct exchange *exchange, struct db *db, const struct session_order *order,
                   const char *next, struct error *err)
{
    struct secret secret;

    if (!session_create(db, &exchange->gateway->config.limits, order, cookie_get(exchange, COOKIE),
                        &secret, err))
        return false;
    cookie_set(exchange, COOKIE, secret.text);
    exchange->response.status = 303;
    response_header(&exchange->response, "Location", "%s", session_destination(next));
    return true;
}

bool session_end(struct exchange *exchange, struct db *db, struct error *err)
{
    cookie_set(exchange, COOKIE, NULL);
    return session_delete(db, &exchange->gateway->config.limits, cookie_get(exchange, COOKIE),
                          &exchange->caller, err);
}

bool session_authenticate(struct exchange *exchange, struct error *err)
{
    struct slice secret = cookie_get(exchange, COOKIE);

    return !secret.len ||
           session_resume(exchange->gateway->store, &exchange->gateway->config.limits, secret,
                          &exchange->caller, err);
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
