#include "common/mcp/protocol.h"

#include "common/base/embed.h"
#include "common/base/names.h"

#define STATELESS_VERSION "2026-07-28"
#define META "io.modelcontextprotocol/"
enum { MAX_BATCH = 32, CACHE_MS = 3600 * 1000 };

extern const struct embedded_file mcp_files[];

/* Newest first. */
static const char *const handshake_versions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                 "2024-11-05", NULL};

struct question {
    const struct mcp_api *api;
    const json_t *params;
    const char *refusal; /* set with a NULL result, if the parameters are at fault */
};

static json_t *server_info(void)
{
    return json_pack("{ss ss ss}", "name", "lazaret", "title", "Lazaret", "version",
                     LAZARET_VERSION);
}

static json_t *instructions(void)
{
    struct slice text = slice_trim(embedded_find(mcp_files, "instructions.txt")->bytes);

    return json_stringn((const char *)text.ptr, text.len);
}

static json_t *all_tools(void)
{
    json_t *tools = NULL;
    struct error ignored;

    return json_parse(embedded_find(mcp_files, "tools.json")->bytes, &tools, &ignored) ? tools
                                                                                       : NULL;
}

static json_t *initialize(struct question *question)
{
    const char *asked = json_get_text(question->params, "protocolVersion");
    bool is_known = asked && names_find(handshake_versions, asked) >= 0;

    return json_pack("{ss s{s{}} so so}", "protocolVersion",
                     is_known ? asked : handshake_versions[0], "capabilities", "tools",
                     "serverInfo", server_info(), "instructions", instructions());
}

static json_t *discover(struct question *question)
{
    (void)question;
    return json_pack("{s[s] s{s{}} so}", "supportedVersions", STATELESS_VERSION, "capabilities",
                     "tools", "instructions", instructions());
}

static json_t *ping(struct question *question)
{
    (void)question;
    return json_object();
}

static json_t *list_tools(struct question *question)
{
    (void)question;
    return json_pack("{so}", "tools", all_tools());
}

static json_t *call_tool(struct question *question)
{
    AUTO_JSON json_t *tools = all_tools();
    const json_t *tool = tool_find(tools, json_get_text(question->params, "name"));
    json_t *arguments = json_object_get(question->params, "arguments");

    if (!tool)
        question->refusal = "there is no such tool";
    else if (arguments && !json_is_object(arguments))
        question->refusal = "arguments must be an object";
    return question->refusal ? NULL : tool_call(question->api, tool, arguments);
}

static const struct method {
    const char *name;
    json_t *(*answer)(struct question *question);
    bool is_cacheable;
} methods[] = {
    {"initialize", initialize, false}, {"server/discover", discover, true}, {"ping", ping, false},
    {"tools/list", list_tools, true},  {"tools/call", call_tool, false},
};

json_t *protocol_error(json_t *id, enum rpc_code code, const char *message)
{
    return json_pack("{ss sO? s{si ss}}", "jsonrpc", "2.0", "id", id, "error", "code", (int)code,
                     "message", message);
}

static json_t *unsupported(json_t *id, json_t *version)
{
    return json_pack("{ss sO s{si ss s{s[s] sO}}}", "jsonrpc", "2.0", "id", id, "error", "code",
                     RPC_UNSUPPORTED_VERSION, "message", "Unsupported protocol version", "data",
                     "supported", STATELESS_VERSION, "requested", version);
}

static bool add_stateless_members(json_t *result, const struct method *method)
{
    return json_object_update_new(result, json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                                    META "serverInfo", server_info())) == 0 &&
           (!method->is_cacheable ||
            json_object_update_new(
                result, json_pack("{si ss}", "ttlMs", CACHE_MS, "cacheScope", "public")) == 0);
}

static json_t *answer_request(const struct mcp_api *api, const json_t *request)
{
    struct question question = {api, json_object_get(request, "params"), NULL};
    json_t *version =
        json_object_get(json_object_get(question.params, "_meta"), META "protocolVersion");
    json_t *id = json_object_get(request, "id");
    const struct method *method = methods;

    if (version && !json_text_is(version, STATELESS_VERSION))
        return unsupported(id, version);
    while (!json_text_is(json_object_get(request, "method"), method->name))
        if (++method == methods + COUNT(methods))
            return protocol_error(id, RPC_NO_SUCH_METHOD, "there is no such method");
    AUTO_JSON json_t *result = method->answer(&question);

    if (question.refusal)
        return protocol_error(id, RPC_INVALID_PARAMS, question.refusal);
    if (!result ||
        ((version || method->answer == discover) && !add_stateless_members(result, method)))
        return protocol_error(id, RPC_INTERNAL_ERROR, "out of memory");
    return json_pack("{ss sO sO}", "jsonrpc", "2.0", "id", id, "result", result);
}

bool protocol_speaks(const char *version)
{
    return strcmp(version, STATELESS_VERSION) == 0 || names_find(handshake_versions, version) >= 0;
}

const char *protocol_claimed_version(const json_t *message)
{
    return json_get_text(json_object_get(json_object_get(message, "params"), "_meta"),
                         META "protocolVersion");
}

/* Notifications, and a client's own responses, get none. */
static json_t *answer_one(const struct mcp_api *api, json_t *message)
{
    const char *method = json_get_text(message, "method");
    json_t *id = json_object_get(message, "id");
    bool has_id = json_is_string(id) || json_is_integer(id);

    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return NULL;
    if (!method || !json_text_is(json_object_get(message, "jsonrpc"), "2.0") || (id && !has_id))
        return protocol_error(has_id ? id : NULL, RPC_INVALID_REQUEST,
                              "a message is a JSON-RPC 2.0 request or notification");
    return id ? answer_request(api, message) : NULL;
}

/* Only revision 2025-03-26 sends batches, and it names no revision in them. */
json_t *protocol_answer(const struct mcp_api *api, json_t *message)
{
    AUTO_JSON json_t *answers = json_array();
    json_t *each;
    size_t i;

    if (json_array_size(message) == 0)
        return answer_one(api, message);
    if (json_array_size(message) > MAX_BATCH)
        return protocol_error(NULL, RPC_INVALID_REQUEST, "a batch has at most 32 messages");
    json_array_foreach (message, i, each)
        if (protocol_claimed_version(each))
            return protocol_error(NULL, RPC_INVALID_REQUEST, "this revision has no batches");
    json_array_foreach (message, i, each)
        json_array_append_new(answers, answer_one(api, each));
    return json_array_size(answers) ? TAKE(answers) : NULL;
}
