/* `lazaret task` and `lazaret whoami`. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/order.h"
#include "cli/remote.h"
#include "common/base/names.h"

/* clang-format off */
#define OPTION_SAVE_TOKEN                                                                          \
    {"save-token", "FILE", "write the agent's token there, and print only the task's id", 0}
/* clang-format on */

/* The file is opened first, so that a token is never issued and then lost. */
static bool call_for_token(const struct arguments *args, const struct api_call *call,
                           struct error *err)
{
    const char *path = args_value(args, "save-token");
    AUTO_JSON json_t *task = NULL;

    if (!path)
        return remote_show(args, call, err);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

    if (fd < 0 || fchmod(fd, 0600) < 0)
        return fail_as(err, ERROR_INVALID, "cannot write %s: %m", path);
    if (!remote_call(args, call, &task, err))
        return false;
    if (ftruncate(fd, 0) < 0 || dprintf(fd, "%s\n", json_get_text(task, "agent_token")) < 0)
        return fail_errno(err, "write %s", path);
    json_object_del(task, "agent_token");
    if (args_has(args, "json") || !name_is_valid(json_get_text(task, "id")))
        return print_json(task, err);
    puts(json_get_text(task, "id"));
    return true;
}

static bool run_create(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *order = NULL;

    (void)code;
    return task_from_args(args, &order, err) &&
           call_for_token(args, &(struct api_call){"POST", "/v1/tasks", .json = order}, err);
}

const struct command command_task_create = {
    .name = "task create",
    .operands = "",
    .summary = "Order a report, and print the token to give to the agent",
    .example = "lazaret task create --profile reconciliation@1 --input ledger=ledger.csv \\\n"
               "    --input bank=bank.csv --title \"Bank, June\" --recipient reviewer",
    .options =
        OPTIONS(ORDER_OPTIONS, BRIEF_OPTIONS, OPTION_RECIPIENT, OPTION_SAVE_TOKEN, REMOTE_OPTIONS),
    .run = run_create,
};

static bool run_preview(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *order = NULL;

    (void)code;
    return order_from_args(args, &order, err) &&
           remote_show(args, &(struct api_call){"POST", "/v1/previews", .json = order}, err);
}

const struct command command_task_preview = {
    .name = "task preview",
    .operands = "",
    .summary = "Show how the inputs would be read, and what the agent would be told",
    .example = "lazaret task preview --profile analysis@1 --input ledger=\"$ledger\" \\\n"
               "    --set ledger:dateFormat=%d/%m/%Y",
    .options = OPTIONS(ORDER_OPTIONS, REMOTE_OPTIONS),
    .run = run_preview,
};

static bool run_close(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/close");

    (void)code;
    return remote_show(args, &(struct api_call){"POST", .path = path.text}, err);
}

const struct command command_task_close = {
    .name = "task close",
    .operands = "TASK",
    .summary = "End a task: its token stops, and its undecided jobs are cancelled",
    .example = "lazaret task close task_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_close,
};

static bool run_token(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/token");

    (void)code;
    return call_for_token(args, &(struct api_call){"POST", .path = path.text}, err);
}

const struct command command_task_token = {
    .name = "task token",
    .operands = "TASK",
    .summary = "Replace the agent's token. The old one stops at once",
    .example = "lazaret task token --save-token agent.token task_5f0c...",
    .options = OPTIONS(OPTION_SAVE_TOKEN, REMOTE_OPTIONS),
    .run = run_token,
};

static bool run_show(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_task_show = {
    .name = "task show",
    .operands = "TASK",
    .summary = "Show a task, and the ids of its jobs",
    .example = "lazaret task show task_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_show,
};

static bool run_whoami(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = "/v1/me"}, err);
}

const struct command command_whoami = {
    .name = "whoami",
    .operands = "",
    .summary = "Show whom your token stands for",
    .example = "LAZARET_TOKEN=$(cat token) lazaret whoami",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_whoami,
};
