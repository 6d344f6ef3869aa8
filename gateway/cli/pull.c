/* The commands for a sandbox that Lazaret does not run. */
#include "cli/job.h"

static bool run_pull(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *task = args_operand(args, 0), *ref = args_operand(args, 2);
    struct api_path path = api_path("/v1/tasks/", task, "/jobs");
    AUTO_JSON json_t *order =
        json_pack("{s{ss ss}}", "pull", "backend", args_operand(args, 1), "ref", ref ? ref : task);

    if (!order)
        return fail_as(err, ERROR_INVALID, "BACKEND and REF must be text");
    return job_add_plan(args, order, err) &&
           job_submit(args, &(struct api_call){"POST", path.text, .json = order}, code, err);
}

const struct command command_job_pull = {
    .name = "job pull",
    .operands = "TASK BACKEND [REF]",
    .summary = "Pull a sandbox's outputs, with the agent's token (default REF: the task's id)",
    .example = "LAZARET_TOKEN=$agent_token lazaret job pull --wait task_5f0c... containers run-1",
    .options = OPTIONS(OPTION_PLAN, OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_pull,
};

static bool run_upload(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/uploads");
    AUTO_CLOSE int fd = -1;
    struct api_call call = {"POST", path.text, .type = "application/octet-stream",
                            .body_file = &fd};

    return remote_open_upload(args_operand(args, 1), &fd, err) &&
           job_submit(args, &call, code, err);
}

const struct command command_job_upload = {
    .name = "job upload",
    .operands = "TASK ARCHIVE",
    .summary = "Send a sandbox's outputs as a tar or zip, with the agent's token",
    .example = "LAZARET_TOKEN=$agent_token lazaret job upload --wait task_5f0c... outputs.tar.gz",
    .options = OPTIONS(OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_upload,
};

static bool run_inputs(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/inputs");
    AUTO_JSON json_t *staged = NULL;

    (void)code;
    return remote_call(args, &(struct api_call){"GET", .path = path.text}, &staged, err) &&
           remote_save(args, json_object_get(staged, "files"), err);
}

const struct command command_task_inputs = {
    .name = "task inputs",
    .operands = "TASK",
    .summary = "Save a task's staged inputs, to give to a sandbox of your own",
    .example = "lazaret task inputs --to inputs task_5f0c...",
    .options = OPTIONS(OPTION_TO, REMOTE_OPTIONS),
    .run = run_inputs,
};
