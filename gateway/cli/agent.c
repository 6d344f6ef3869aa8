/* `lazaret task contract` and `lazaret task rehearse`. */
#include <stdio.h>

#include "cli/job.h"
#include "common/base/io.h"
#include "common/base/path.h"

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

static bool add_outputs(const struct arguments *args, json_t *order, struct error *err)
{
    AUTO_JSON json_t *files = json_object();
    const char *path;

    for (size_t i = 0; (path = args_nth(args, "output", i)); i++) {
        AUTO_BUFFER struct buffer text = buffer_new(16 * MIB);

        if (!io_read_path(path, &text, err))
            return false;
        if (json_object_set_new(files, basename(path), json_stringn(buffer_text(&text), text.len)))
            return fail_as(err, ERROR_INVALID, "%s is not UTF-8 text, so it cannot be rehearsed",
                           path);
    }
    return !args_has(args, "output") || json_put(order, "files", TAKE(files), err);
}

static bool run_rehearse(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/rehearsals");
    AUTO_JSON json_t *order = NULL;
    AUTO_JSON json_t *result = NULL;

    if (!job_order_from_files(args, &order, err) || !add_outputs(args, order, err) ||
        !remote_call(args, &(struct api_call){"POST", path.text, .json = order}, &result, err))
        return false;
    const json_t *verdict = json_object_get(result, "verdict");

    if (!json_text_is(verdict, "pass"))
        *code = json_text_is(verdict, "fail") ? EXIT_FAIL : EXIT_UNFINISHED;
    return print_rehearsal(args, result, err);
}

static bool run_samples(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/samples");
    const char *folder = args_has(args, "to") ? args_value(args, "to") : ".", *name;
    AUTO_JSON json_t *samples = NULL;
    json_t *csv;

    (void)code;
    if (!remote_call(args, &(struct api_call){"GET", .path = path.text}, &samples, err))
        return false;
    if (args_has(args, "json"))
        return print_json(samples, err);
    json_object_foreach (json_object_get(samples, "inputs"), name, csv) {
        struct path file = path_format("%s/%s.csv", folder, name);

        if (!name_is_valid(name))
            return fail(err, "the gateway named an input wrongly");
        if (access(file.text, F_OK) == 0)
            return fail_as(err, ERROR_INVALID, "%s exists. Give --to an empty folder", file.text);
        if (!io_make_folder(folder, err) ||
            !io_write_path(file.text, slice_text(json_string_value(csv)), err))
            return false;
        puts(file.text);
    }
    return true;
}

const struct command command_task_samples = {
    .name = "task samples",
    .operands = "TASK",
    .summary = "Save the made-up inputs of a task's rehearsals, to try code in your own sandbox",
    .example = "LAZARET_TOKEN=$agent_token lazaret task samples --to samples task_5f0c...",
    .options = OPTIONS(OPTION_TO, REMOTE_OPTIONS),
    .run = run_samples,
};

const struct command command_task_rehearse = {
    .name = "task rehearse",
    .operands = "TASK [FILE]",
    .summary = "Try a plan or a Python program on made-up inputs, with the agent's token",
    .example = "LAZARET_TOKEN=$agent_token lazaret task rehearse task_5f0c... reconcile.py",
    .options = OPTIONS(OPTION_PLAN,
                       {"output", "FILE",
                        "in place of code: text that was made from `task samples`", OPTION_REPEATS},
                       REMOTE_OPTIONS),
    .run = run_rehearse,
};
