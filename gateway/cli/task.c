/* `lazaret task` and `lazaret whoami`. */
#include "cli/remote.h"
#include "common/base/names.h"

static bool read_inputs(const struct arguments *args, json_t *inputs, struct error *err)
{
    char name[NAME_MAX_BYTES + 1];
    struct slice key;
    const char *id;

    for (size_t i = 0; args_nth(args, "input", i); i++) {
        if (!args_split("input", args_nth(args, "input", i), &key, &id, err))
            return false;
        if (!slice_to_text(key, name, sizeof name) || !name_is_valid(name) || !name_is_valid(id) ||
            json_object_get(inputs, name))
            return fail_as(err, ERROR_INVALID,
                           "--input takes each name once, with an id from `lazaret input upload`");
        if (!json_put(inputs, name, json_string(id), err))
            return false;
    }
    return true;
}

static bool run_create(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *inputs = json_object();
    AUTO_JSON json_t *recipients = NULL;

    (void)code;
    if (!read_inputs(args, inputs, err) || !args_list(args, "recipient", &recipients, err))
        return false;
    AUTO_JSON json_t *order = json_pack("{ss sO sO}", "profile", args_value(args, "profile"),
                                        "inputs", inputs, "recipients", recipients);

    return remote_show(args, &(struct api_call){"POST", "/v1/tasks", .json = order}, err);
}

const struct command command_task_create = {
    .name = "task create",
    .operands = "",
    .summary = "Order a report, and print the token to give to the agent",
    .example = "lazaret task create --profile reconciliation@1 --input ledger=\"$ledger\" \\\n"
               "    --input bank=\"$bank\" --recipient reviewer",
    .options =
        OPTIONS({"profile", "NAME@VERSION", "from `lazaret profile list`", OPTION_REQUIRED},
                {"input", "NAME=ID", "an input that the policy declares", OPTION_REPEATS},
                {"recipient", "USER", "who gets the report", OPTION_REQUIRED | OPTION_REPEATS},
                REMOTE_OPTIONS),
    .run = run_create,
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
