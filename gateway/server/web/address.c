#include "server/web/address.h"

#include "common/crypto/encoding.h"
#include "server/web/session.h"

/* Each byte of a target may need an escape. */
#define ADDRESS_MAX_BYTES (4 * (size_t)TARGET_MAX_BYTES)

static void add_query(struct buffer *out, const json_t *parameters)
{
    const char *key, *joint = "?";
    json_t *value;

    json_object_foreach ((json_t *)parameters, key, value) {
        if (!json_string_length(value))
            continue;
        buffer_add_text(out, joint);
        percent_encode(out, slice_text(key), "");
        buffer_add_byte(out, '=');
        percent_encode(out, slice_text(json_string_value(value)), "");
        joint = "&";
    }
}

json_t *address_query(const json_t *parameters)
{
    AUTO_BUFFER struct buffer text = buffer_new(ADDRESS_MAX_BYTES);

    add_query(&text, parameters);
    return text.failed ? NULL : json_string(text.len ? buffer_text(&text) : "?");
}

json_t *address_with(const json_t *parameters, const char *const *changes)
{
    AUTO_JSON json_t *changed = json_deep_copy(parameters);

    for (; *changes; changes += 2)
        if (json_object_set_new(changed, changes[0], json_string(changes[1])) < 0)
            return NULL;
    return address_query(changed);
}

bool address_is_of_file(const struct exchange *exchange)
{
    return exchange->route &&
           slice_starts_with(slice_text(exchange->route->pattern), SLICE("/v1/links/"));
}

const char *address_came_from(const struct exchange *exchange)
{
    const char *referrer = exchange_header(exchange, "Referer");
    size_t len = strlen(exchange->gateway->url);

    return session_destination(
        referrer && strncmp(referrer, exchange->gateway->url, len) == 0 ? referrer + len : NULL);
}

json_t *address_of_view(const struct exchange *exchange)
{
    AUTO_BUFFER struct buffer text = buffer_new(ADDRESS_MAX_BYTES);
    const char *from = address_came_from(exchange);
    json_t *segment;
    size_t i;

    if (exchange->route && strcmp(exchange->route->method, "GET") != 0)
        return json_string(from);
    if (address_is_of_file(exchange)) {
        buffer_add_text(&text, "/reports/");
        percent_encode(&text, slice_text(exchange->params[0]), "");
        if (slice_starts_with(slice_text(from), buffer_slice(&text)))
            return json_string(from);
    } else {
        json_array_foreach (exchange->target.segments, i, segment) {
            buffer_add_byte(&text, '/');
            percent_encode(&text, slice_text(json_string_value(segment)), "");
        }
        add_query(&text, exchange->target.query);
    }
    return json_string(session_destination(text.failed ? NULL : buffer_text(&text)));
}
