/* tools.h: the tools of tools.json, as calls to the gateway's API.
 *
 * They hold nothing but the agent's token, so they can tell a model no more than the API does. */
#pragma once

#include "cli/client/client.h"

/* The tool's description in `tools`, or NULL. */
const json_t *tool_find(const json_t *tools, const char *name);

/* A CallToolResult, or NULL if there is no memory. A refusal is a result with isError, so that the
 * model can read it and act. */
json_t *tool_call(const struct client *client, const json_t *tool, json_t *arguments);
