#include "helpers/broker/forward.h"

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "common/broker/address.h"
#include "common/crypto/encoding.h"
#include "common/net/peer.h"

#define TARGET_MAX_BYTES (60 * KIB)

struct exchange {
    const struct upstream *upstream;
    const struct broker_operation *operation;
    struct buffer target, reply;
    struct peer_body body;
    size_t allowed, refused; /* addresses */
    long status;
};

static void exchange_free(struct exchange *exchange)
{
    buffer_free(&exchange->target);
    buffer_free(&exchange->reply);
}

static bool has_body(const struct broker_operation *operation)
{
    return names_find(NAMES("GET", "DELETE"), operation->method) < 0;
}

static void add_value(struct buffer *target, const json_t *value)
{
    if (json_is_string(value))
        percent_encode(target, slice_text(json_string_value(value)), "");
    else if (json_is_integer(value))
        buffer_printf(target, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        buffer_add_text(target, json_is_true(value) ? "true" : "false");
}

/* Moves the parameters that the path names out of `rest`. */
static void add_path(struct exchange *exchange, const json_t *parameters, json_t *rest)
{
    struct slice path = slice_text(exchange->operation->path), text, name;

    while (operation_path_next(&path, &text, &name)) {
        buffer_add(&exchange->target, text);
        if (name.len == 0)
            continue;
        add_value(&exchange->target,
                  json_object_getn(parameters, (const char *)name.ptr, name.len));
        json_object_deln(rest, (const char *)name.ptr, name.len);
    }
}

/* In the operator's order: the job's order would be one more thing that it could say. */
static void add_query(struct exchange *exchange, const json_t *rest)
{
    const char *separator = "?";

    for (size_t i = 0; i < exchange->operation->parameter_count; i++) {
        const char *name = exchange->operation->parameters[i].name;

        if (!json_object_get(rest, name))
            continue;
        buffer_printf(&exchange->target, "%s%s=", separator, name);
        add_value(&exchange->target, json_object_get(rest, name));
        separator = "&";
    }
}

static bool write_body(struct exchange *exchange, const json_t *rest, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(TARGET_MAX_BYTES);
    int fd = exchange->upstream->body;

    if (ftruncate(fd, 0) < 0 || lseek(fd, 0, SEEK_SET) < 0)
        return fail_errno(err, "make the request");
    if (!json_write(rest, &text, err))
        return false;
    exchange->body = (struct peer_body){.fd = fd, .size = text.len};
    return io_write(fd, buffer_slice(&text), err);
}

static bool compose(struct exchange *exchange, json_t *parameters, struct error *err)
{
    AUTO_JSON json_t *rest = parameters ? json_copy(parameters) : json_object();

    if (!rest)
        return fail_memory(err);
    add_path(exchange, parameters, rest);
    if (!has_body(exchange->operation))
        add_query(exchange, rest);
    return buffer_ok(&exchange->target, err) &&
           (!has_body(exchange->operation) || write_body(exchange, rest, err));
}

static bool may_connect(void *context, const struct sockaddr *address)
{
    struct exchange *exchange = context;
    bool is_allowed =
        address_is_allowed(address, json_object_get(exchange->upstream->settings, "addresses"));

    exchange->allowed += is_allowed;
    exchange->refused += !is_allowed;
    return is_allowed;
}

/* Each call has a connection of its own. libcurl would send a request again on a kept one that
 * had closed, and the second would be neither counted nor audited. */
static bool perform(struct exchange *exchange, struct error *err)
{
    const json_t *settings = exchange->upstream->settings;
    const char *credential = json_get_text(settings, "header");
    bool is_posted = has_body(exchange->operation);
    struct peer_options options = {
        .url = json_get_text(settings, "url"),
        .ca_pem = json_get_text(settings, "authorities"),
        .silence_ms = (int64_t)exchange->operation->timeout_ms,
        .total_ms = (int64_t)exchange->operation->timeout_ms,
        .may_connect = may_connect,
        .context = exchange,
    };
    const char *const headers[] = {is_posted ? "Content-Type: application/json" : "Content-Type:",
                                   "Expect:", "User-Agent: lazaret-broker", credential, NULL};
    struct peer_request request = {
        .method = exchange->operation->method,
        .target = buffer_text(&exchange->target),
        .headers = headers,
        .reply = &exchange->reply,
        .body = is_posted ? &exchange->body : NULL,
    };
    AUTO_PEER struct peer *peer = NULL;

    return peer_open(&options, &peer, err) && peer_call(peer, &request, &exchange->status, err);
}

static json_t *answer_with(long status, struct slice body)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(2 * body.len + KIB);

    if (utf8_valid(body))
        return json_pack("{si ss%}", "status", (int)status, "body",
                         body.len ? (const char *)body.ptr : "", body.len);
    base64_encode(body, &encoded);
    return json_pack("{si ss}", "status", (int)status, "body_base64", buffer_text(&encoded));
}

static enum call_outcome refuse(enum call_outcome outcome, const char *text, struct error *why)
{
    error_set(why, ERROR_FORBIDDEN, "%s", text);
    return outcome;
}

enum call_outcome forward(const struct upstream *upstream, const struct broker_operation *operation,
                          json_t *parameters, json_t **answer, struct error *why)
{
    AUTO(exchange_free)
    struct exchange exchange = {upstream, operation, buffer_new(TARGET_MAX_BYTES),
                                .reply = buffer_new(operation->reply_bytes)};
    struct slice credential = slice_text(json_get_text(upstream->settings, "credential"));

    if (!compose(&exchange, parameters, why) || !perform(&exchange, why)) {
        if (exchange.refused && !exchange.allowed)
            return refuse(CALL_ADDRESS_REFUSED,
                          "the upstream's name leads to no address that its configuration allows",
                          why);
        return why->kind == ERROR_TOO_LARGE ? CALL_REPLY_TOO_LARGE : CALL_UPSTREAM_UNAVAILABLE;
    }
    if (exchange.status / 100 == 3)
        return refuse(CALL_REDIRECTED, "the upstream redirected, and the broker never follows",
                      why);
    /* Error pages are where servers quote the request, so the job gets only their status. */
    struct slice body = exchange.status / 100 == 2 ? buffer_slice(&exchange.reply) : SLICE("");

    if (credential.len && slice_find(body, credential) != SLICE_NOWHERE)
        return refuse(CALL_REPLY_WITHHELD, "the upstream's reply quotes the credential", why);
    *answer = answer_with(exchange.status, body);
    return CALL_OK;
}
