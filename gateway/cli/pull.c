/* The commands for a sandbox that Lazaret does not run. */
#include "base/io.h"
#include "cli/job.h"
#include "client/download.h"

static bool submit(const struct arguments *args, const struct api_call *call, enum exit_code *code,
                   struct error *err)
{
    AUTO_JSON json_t *job = NULL;

    return remote_call(args, call, &job, err) &&
           job_follow(args, json_get_text(job, "id"), code, err);
}

static bool run_pull(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *task = args_operand(args, 0), *ref = args_operand(args, 2);
    struct api_path path = api_path("/v1/tasks/", task, "/jobs");
    AUTO_JSON json_t *order =
        json_pack("{s{ss ss}}", "pull", "backend", args_operand(args, 1), "ref", ref ? ref : task);

    if (!order)
        return fail_as(err, ERROR_INVALID, "BACKEND and REF must be text");
    return submit(args, &(struct api_call){"POST", path.text, .json = order}, code, err);
}

const struct command command_job_pull = {
    .name = "job pull",
    .operands = "TASK BACKEND [REF]",
    .summary = "Pull a sandbox's outputs, with the agent's token (default REF: the task's id)",
    .example = "LAZARET_TOKEN=$agent_token lazaret job pull --wait task_5f0c... containers run-1",
    .options = OPTIONS(OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_pull,
};

static bool run_upload(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/uploads");
    AUTO_CLOSE int fd = -1;
    struct api_call call = {"POST", path.text, .type = "application/octet-stream",
                            .body_file = &fd};

    return io_open_path(args_operand(args, 1), &fd, err) && submit(args, &call, code, err);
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
    const char *folder = args_has(args, "to") ? args_value(args, "to") : ".";
    AUTO_JSON json_t *result = json_pack("{s[]}", "saved");
    AUTO_JSON json_t *staged = NULL;
    AUTO_REMOTE struct remote remote = {0};
    struct saved_file saved;

    (void)code;
    if (!remote_open(args, &remote, err) ||
        !remote_call(args, &(struct api_call){"GET", .path = path.text}, &staged, err))
        return false;
    const json_t *files = json_object_get(staged, "files");

    for (size_t i = 0; i < json_array_size(files); i++)
        if (!client_download(&remote.client, json_array_get(files, i), folder, &saved, err) ||
            !json_push(json_object_get(result, "saved"),
                       json_visible(slice_text(saved.path), sizeof saved.path), err))
            return false;
    return print_reply(args, result, err);
}

const struct command command_task_inputs = {
    .name = "task inputs",
    .operands = "TASK",
    .summary = "Save a task's staged inputs, to give to a sandbox of your own",
    .example = "lazaret task inputs --to inputs task_5f0c...",
    .options = OPTIONS({"to", "DIR", "where to save them (default: here)", 0}, REMOTE_OPTIONS),
    .run = run_inputs,
};
