#include "server/api/mcp.h"

#include "common/mcp/protocol.h"
#include "server/http/dispatch.h"

static bool perform(struct exchange *inner, const struct mcp_call *call, struct error *err)
{
    AUTO_BUFFER struct buffer body = buffer_new(GIB);

    return (!call->json || json_write(call->json, &body, err)) &&
           dispatch_begin(inner->site, inner, call->method, slice_text(call->path), body.len,
                          err) &&
           dispatch_add_body(inner, buffer_slice(&body), err) &&
           dispatch_finish(inner->site, inner, err);
}

/* A refusal is read back from its problem, which leaves out what is for the log alone. */
static bool call_route(const void *context, const struct mcp_call *call, json_t **reply,
                       struct error *err)
{
    const struct exchange *outer = context;
    AUTO(exchange_free)
    struct exchange inner = {.gateway = outer->gateway,
                             .front = outer->front,
                             .site = outer->site,
                             .id = outer->id,
                             .idempotency_key = call->idempotency_key,
                             .response = response_new(),
                             .connection = outer->connection};
    struct error cause;
    bool is_done = perform(&inner, call, &cause);

    if (!is_done)
        dispatch_refuse(inner.site, &inner, &cause);
    if (!json_parse(buffer_slice(&inner.response.body), reply, err))
        return false;
    return is_done || fail_as(err, cause.kind, "%s", json_get_text(*reply, "detail"));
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
    struct error fault;

    if (origin && strcmp(origin, exchange->gateway->url) != 0)
        return fail_as(err, ERROR_FORBIDDEN, "another site sent this request, so it was refused");
    if (!json_parse(buffer_slice(&exchange->text), &message, &fault))
        answer = protocol_error(NULL, RPC_PARSE_ERROR, fault.text);
    else if (!(answer = check_headers(exchange, message)))
        answer = protocol_answer(&(struct mcp_api){call_route, exchange}, message);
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
