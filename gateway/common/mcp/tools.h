/* tools.h: the tools of tools.json, as calls to the gateway's API.
 *
 * They have nothing but the agent's token, so they can tell a model no more than the API does. */
#pragma once

#include "common/base/json.h"

struct mcp_call {
    const char *method, *path;
    const json_t *json;          /* the body, or NULL */
    const char *idempotency_key; /* or NULL */
};

/* The way to the API. The caller releases `*reply` whatever the result. */
struct mcp_api {
    bool (*call)(const void *context, const struct mcp_call *call, json_t **reply,
                 struct error *err);
    const void *context;
};

/* The tool's description in `tools`, or NULL. */
const json_t *tool_find(const json_t *tools, const char *name);

/* A CallToolResult, or NULL if there is no memory. A refusal is a result with isError, so that the
 * model can read it and act. */
json_t *tool_call(const struct mcp_api *api, const json_t *tool, json_t *arguments);
