/* mcp.h: the Model Context Protocol's Streamable HTTP, for a task's agent. It keeps no session, and
 * answers each request with one JSON object.
 *
 * A tool's calls go through the table of routes with the same credential, so they are authorized,
 * limited and audited as the agent's own would be. */
#pragma once

#include "server/http/exchange.h"

extern const struct route mcp_routes[];
