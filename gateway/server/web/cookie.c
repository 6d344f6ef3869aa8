#include "server/web/cookie.h"

#include <stdio.h>

#include "server/http/header.h"

static bool is_secure(const struct exchange *exchange)
{
    return slice_starts_with(slice_text(exchange->gateway->url), SLICE("https:"));
}

static const char *prefix(const struct exchange *exchange)
{
    return is_secure(exchange) ? "__Host-" : "";
}

struct slice cookie_get(const struct exchange *exchange, const char *name)
{
    char whole[NAME_MAX_BYTES];

    snprintf(whole, sizeof whole, "%s%s", prefix(exchange), name);
    return header_cookie(slice_text(exchange_header(exchange, "Cookie")), slice_text(whole));
}

void cookie_set(struct exchange *exchange, const char *name, const char *value)
{
    response_header(&exchange->response, "Set-Cookie",
                    "%s%s=%s; Path=/; HttpOnly; SameSite=Lax%s%s", prefix(exchange), name,
                    value ? value : "", is_secure(exchange) ? "; Secure" : "",
                    value ? "" : "; Max-Age=0");
}
