/* `lazaret mcp`. */
#include "cli/mcp/server.h"
#include "cli/remote.h"

static bool run(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct client client;

    (void)code;
    return remote_client(args, &client, err) && mcp_serve(&client, err);
}

const struct command command_mcp = {
    .name = "mcp",
    .operands = "",
    .summary = "Serve a task to an agent over MCP, on stdin and stdout",
    .example = "LAZARET_TOKEN=$agent_token lazaret mcp",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run,
};
