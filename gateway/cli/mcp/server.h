/* server.h: an MCP server on stdin and stdout, one JSON-RPC message a line.
 *
 * Tool calls run side by side, so that `cancel` is heard while `submit` waits. */
#pragma once

#include "cli/client/client.h"

/* Returns once stdin has ended and every request is answered. */
MUST_USE bool mcp_serve(const struct client *client, struct error *err);
