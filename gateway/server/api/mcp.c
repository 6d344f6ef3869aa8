#include "server/api/mcp.h"

#include "common/mcp/protocol.h"
#include "server/http/dispatch.h"

/* A call that waits puts the whole message off, which is then answered afresh. The exchange
 * remembers the calls that were made before that one, so that none is made twice. */
struct calls {
    struct exchange *outer;
    size_t *count;
};

static bool perform(struct exchange *inner, const struct mcp_call *call, struct error *err)
{
    AUTO_BUFFER struct buffer body = buffer_new(GIB);

    return (!call->json || json_write(call->json, &body, err)) &&
           dispatch_identify(inner->site, inner, call->method, slice_text(call->path), err) &&
           dispatch_admit(inner, body.len, err) &&
           dispatch_add_body(inner, buffer_slice(&body), err) && dispatch_finish(inner, err);
}

/* Adds {body, refusal} to the memory. A refusal is read back from its problem, which leaves out
 * what is for the log alone. */
static bool make_call(struct exchange *outer, const struct mcp_call *call, struct error *err)
{
    AUTO(exchange_free)
    struct exchange inner = {.gateway = outer->gateway,
                             .front = outer->front,
                             .site = outer->site,
                             .id = outer->id,
                             .idempotency_key = call->idempotency_key,
                             .response = response_new(),
                             .wait = outer->wait,
                             .connection = outer->connection};
    struct error cause;
    bool is_done = perform(&inner, call, &cause);
    json_t *body;

    if (outer->wait->look_again_at)
        return true;
    outer->wait->deadline = 0;
    if (!is_done)
        dispatch_refuse(inner.site, &inner, &cause);
    return json_push(
        outer->memory,
        json_parse(buffer_slice(&inner.response.body), &body, err)
            ? json_pack("{so so*}", "body", body, "refusal",
                        is_done ? NULL : json_integer(cause.kind))
            : json_pack("{s{ss} si}", "body", "detail", err->text, "refusal", err->kind),
        err);
}

static bool call_route(const void *context, const struct mcp_call *call, json_t **reply,
                       struct error *err)
{
    const struct calls *calls = context;
    struct exchange *outer = calls->outer;
    size_t index = (*calls->count)++;

    if (index == json_array_size(outer->memory) && !make_call(outer, call, err))
        return false;
    const json_t *made = json_array_get(outer->memory, index);

    if (!made)
        return fail_as(err, ERROR_UNAVAILABLE, "an earlier call has not returned");
    *reply = json_deep_copy(json_object_get(made, "body"));
    return !json_object_get(made, "refusal") ||
           fail_as(err, (enum error_kind)json_get_int(made, "refusal"), "%s",
                   json_get_text(*reply, "detail"));
}

static bool header_is(const struct exchange *exchange, const char *name, const char *value)
{
    const char *sent = exchange_header(exchange, name);

    return sent && value && strcmp(sent, value) == 0;
}

/* A proxy may act on these headers, so they must say what the body does. NULL if they do. */
static json_t *check_headers(const struct exchange *exchange, json_t *message)
{
    const char *version = exchange_header(exchange, "MCP-Protocol-Version");
    const char *claimed = protocol_claimed_version(message);
    const char *method = json_get_text(message, "method");
    const char *tool = json_get_text(json_object_get(message, "params"), "name");
    json_t *id = json_object_get(message, "id");

    if (version && !claimed && !protocol_speaks(version))
        return protocol_error(id, RPC_INVALID_REQUEST, "this MCP-Protocol-Version is not spoken");
    if (!claimed || !id)
        return NULL;
    if (!header_is(exchange, "MCP-Protocol-Version", claimed) ||
        !header_is(exchange, "Mcp-Method", method) ||
        (strcmp(method, "tools/call") == 0 && tool && !header_is(exchange, "Mcp-Name", tool)))
        return protocol_error(id, RPC_HEADER_MISMATCH,
                              "MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat the body");
    return NULL;
}

static unsigned status_of(const json_t *message, const json_t *answer)
{
    switch (json_get_int(json_object_get(answer, "error"), "code")) {
    case RPC_PARSE_ERROR:
    case RPC_INVALID_REQUEST:
    case RPC_HEADER_MISMATCH:
    case RPC_UNSUPPORTED_VERSION:
        return 400;
    case RPC_NO_SUCH_METHOD: /* to the revisions with a handshake, 404 means a lost session */
        return protocol_claimed_version(message) ? 404 : 200;
    default:
        return 200;
    }
}

static bool answer_message(struct exchange *exchange, struct error *err)
{
    const char *origin = exchange_header(exchange, "Origin");
    AUTO_BUFFER struct buffer text = buffer_new(GIB);
    AUTO_JSON json_t *message = NULL;
    AUTO_JSON json_t *answer = NULL;
    struct calls calls = {exchange, &(size_t){0}};
    struct error fault;

    if (!exchange->memory)
        exchange->memory = json_array();
    if (origin && strcmp(origin, exchange->gateway->url) != 0)
        return fail_as(err, ERROR_FORBIDDEN, "another site sent this request, so it was refused");
    if (!json_parse(buffer_slice(&exchange->text), &message, &fault))
        answer = protocol_error(NULL, RPC_PARSE_ERROR, fault.text);
    else if (!(answer = check_headers(exchange, message)))
        answer = protocol_answer(&(struct mcp_api){call_route, &calls}, message);
    if (exchange->wait->look_again_at)
        return true;
    if (!answer) {
        exchange->response.status = 202;
        return true;
    }
    return json_write(answer, &text, err) &&
           respond_bytes(&exchange->response, status_of(message, answer), "application/json",
                         buffer_slice(&text), err);
}

const struct route mcp_routes[] = {
    {"POST", "/mcp", ROLE_AGENT, answer_message, BODY_TEXT, NULL, NULL},
    {0},
};
