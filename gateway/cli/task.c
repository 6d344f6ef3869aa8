/* `lazaret task` and `lazaret whoami`. */
#include "cli/inputs.h"
#include "cli/remote.h"
#include "common/base/names.h"

static bool send_order(const struct arguments *args, const char *path, struct error *err)
{
    AUTO_EXPORTS struct exports exports = {0};
    AUTO_JSON json_t *recipients = NULL;

    if (!inputs_from_args(args, &exports, err) || !args_list(args, "recipient", &recipients, err))
        return false;
    for (size_t i = 0; i < exports.count; i++)
        if (!name_is_valid(exports.files[i].source))
            return fail_as(err, ERROR_INVALID,
                           "--input takes a name, with an id from `lazaret input upload`");
    AUTO_JSON json_t *order =
        json_pack("{ss so sO*}", "profile", args_value(args, "profile"), "inputs",
                  exports_order(&exports), "recipients", recipients);

    return remote_show(args, &(struct api_call){"POST", path, .json = order}, err);
}

static bool run_create(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return send_order(args, "/v1/tasks", err);
}

const struct command command_task_create = {
    .name = "task create",
    .operands = "",
    .summary = "Order a report, and print the token to give to the agent",
    .example = "lazaret task create --profile reconciliation@1 --input ledger=\"$ledger\" \\\n"
               "    --input bank=\"$bank\" --recipient reviewer",
    .options =
        OPTIONS({"profile", "NAME@VERSION", "from `lazaret profile list`", OPTION_REQUIRED},
                {"input", "NAME=ID", "an input, or one of its uploads", OPTION_REPEATS}, OPTION_SET,
                {"recipient", "USER", "who gets the report", OPTION_REQUIRED | OPTION_REPEATS},
                REMOTE_OPTIONS),
    .run = run_create,
};

static bool run_preview(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return send_order(args, "/v1/previews", err);
}

const struct command command_task_preview = {
    .name = "task preview",
    .operands = "",
    .summary = "Show how the inputs would be read, and what the agent would be told",
    .example = "lazaret task preview --profile analysis@1 --input ledger=\"$ledger\" \\\n"
               "    --set ledger:dateFormat=%d/%m/%Y",
    .options = OPTIONS({"profile", "NAME@VERSION", "from `lazaret profile list`", OPTION_REQUIRED},
                       {"input", "NAME=ID", "an input, or one of its uploads", OPTION_REPEATS},
                       OPTION_SET, REMOTE_OPTIONS),
    .run = run_preview,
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
