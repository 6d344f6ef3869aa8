#include "web/cookie.h"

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
    struct slice rest = slice_text(exchange_header(exchange, "Cookie")), pair, key;

    while (rest.len) {
        slice_split(&rest, ';', &pair);
        pair = slice_trim(pair);
        slice_split(&pair, '=', &key);
        if (slice_strip_prefix(&key, slice_text(prefix(exchange))) && slice_is(key, name))
            return pair;
    }
    return SLICE("");
}

void cookie_set(struct exchange *exchange, const char *name, const char *value)
{
    response_header(&exchange->response, "Set-Cookie",
                    "%s%s=%s; Path=/; HttpOnly; SameSite=Lax%s%s", prefix(exchange), name,
                    value ? value : "", is_secure(exchange) ? "; Secure" : "",
                    value ? "" : "; Max-Age=0");
}
