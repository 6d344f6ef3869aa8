/* `lazaret task contract` and `lazaret task rehearse`. */
#include <stdio.h>

#include "cli/job.h"

static bool run_contract(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/contract");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_task_contract = {
    .name = "task contract",
    .operands = "TASK",
    .summary = "Show what a task's jobs read, must write and may use",
    .example = "LAZARET_TOKEN=$agent_token lazaret task contract --json task_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_contract,
};

static void print_tables(json_t *tables)
{
    const char *name;
    json_t *rows;

    json_object_foreach (tables, name, rows) {
        char prefix[NAME_MAX_BYTES + sizeof " | "];

        snprintf(prefix, sizeof prefix, "%s | ", name_is_valid(name) ? name : "table");
        print_lines(prefix, json_string_value(rows));
    }
}

static bool print_rehearsal(const struct arguments *args, json_t *result, struct error *err)
{
    if (args_has(args, "json"))
        return print_json(result, err);
    if (!print_members(args, result, NAMES("verdict", "code", "reason", "rehearsals_left"), err))
        return false;
    print_findings(result);
    print_tables(json_object_get(result, "tables"));
    job_print_logs(result);
    return true;
}

static bool run_rehearse(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/rehearsals");
    AUTO_JSON json_t *order = NULL;
    AUTO_JSON json_t *result = NULL;

    if (!job_order_from_files(args, &order, err) ||
        !remote_call(args, &(struct api_call){"POST", path.text, .json = order}, &result, err))
        return false;
    const json_t *verdict = json_object_get(result, "verdict");

    if (!json_text_is(verdict, "pass"))
        *code = json_text_is(verdict, "fail") ? EXIT_FAIL : EXIT_UNFINISHED;
    return print_rehearsal(args, result, err);
}

const struct command command_task_rehearse = {
    .name = "task rehearse",
    .operands = "TASK [FILE]",
    .summary = "Try a plan or a Python program on made-up inputs, with the agent's token",
    .example = "LAZARET_TOKEN=$agent_token lazaret task rehearse task_5f0c... reconcile.py",
    .options = OPTIONS(OPTION_PLAN, REMOTE_OPTIONS),
    .run = run_rehearse,
};
