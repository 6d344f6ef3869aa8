/* `lazaret mcp`. */
#include <stdio.h>

#include "cli/mcp/server.h"
#include "cli/order.h"
#include "cli/remote.h"

static bool has_order(const struct arguments *args)
{
    const char *const *option = NAMES("profile", "policy", "from", "input", "set", "title",
                                      "question", "parameter", "recipient");

    while (*option && !args_has(args, *option))
        option++;
    return *option;
}

/* Stdout is the protocol's, so what is wrong with a file goes to stderr. */
static bool create_task(const struct arguments *args, json_t **task, struct error *err)
{
    AUTO_CLOSE int protocol = dup(STDOUT_FILENO);
    AUTO_JSON json_t *order = NULL;

    if (protocol < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail_errno(err, "set stdout aside");
    bool is_created =
        task_from_args(args, &order, err) &&
        remote_call(args, &(struct api_call){"POST", "/v1/tasks", .json = order}, task, err);

    fflush(stdout);
    return (dup2(protocol, STDOUT_FILENO) >= 0 || fail_errno(err, "restore stdout")) && is_created;
}

static bool run(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *task = NULL;
    struct client client;

    (void)code;
    if (!remote_client(args, &client, err))
        return false;
    if (has_order(args)) {
        if (!create_task(args, &task, err))
            return false;
        /* The person's token is wiped before the model's first message is read. */
        explicit_bzero((void *)client.token.ptr, client.token.len);
        client.token = slice_text(json_get_text(task, "agent_token"));
        if (name_is_valid(json_get_text(task, "id")))
            fprintf(stderr, "lazaret: serving %s/tasks/%s\n", client.url,
                    json_get_text(task, "id"));
    }
    return mcp_serve(&client, err);
}

const struct command command_mcp = {
    .name = "mcp",
    .operands = "",
    .summary = "Serve a task to an agent over MCP: a new one of yours, or that of an agent's token",
    .example = "lazaret mcp --profile analysis@1 --input ledger=ledger.csv \\\n"
               "    --question \"Where did the money go?\"",
    .options = OPTIONS(ORDER_OPTIONS, BRIEF_OPTIONS, OPTION_RECIPIENT, REMOTE_OPTIONS),
    .run = run,
};
