/* `lazaret job`. */
#include "cli/job.h"

#include "base/io.h"
#include "base/utf8.h"
#include "cli/local.h"
#include "jobs/state.h"

#define CODE_MAX_BYTES (16 * MIB)

static bool print_job(const struct arguments *args, json_t *job, struct error *err)
{
    static const char *const shown[] = {"id", "state", "code", "reason", "release", "attempt"};
    AUTO_JSON json_t *summary = json_object();
    const json_t *verdict = json_object_get(job, "verdict");

    if (args_has(args, "json"))
        return print_json(job, err);
    for (size_t i = 0; i < COUNT(shown); i++)
        json_object_set(summary, shown[i], json_object_get(job, shown[i]));
    if (!print_reply(args, summary, err))
        return false;
    print_findings(json_is_object(verdict) ? verdict : job);
    return true;
}

bool job_follow(const struct arguments *args, const char *id, enum exit_code *code,
                struct error *err)
{
    bool waits = args_has(args, "wait");
    struct api_path path = api_path("/v1/jobs/", id, waits ? "?wait=30" : "");

    for (;;) {
        AUTO_JSON json_t *job = NULL;

        if (!remote_call(args, &(struct api_call){"GET", .path = path.text}, &job, err))
            return false;
        enum job_state state = job_state_of(json_get_text(job, "state"));

        if (waits && job_state_is_busy(state))
            continue;
        if (waits && (state == JOB_REJECTED || state == JOB_QUARANTINED))
            *code = state == JOB_REJECTED ? EXIT_FAIL : EXIT_UNFINISHED;
        return print_job(args, job, err);
    }
}

static bool read_code(const char *path, json_t **order, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(CODE_MAX_BYTES);

    if (!io_read_path(path, &text, err))
        return false;
    struct slice code = buffer_slice(&text);

    if (!utf8_valid(code) || slice_find(code, SLICE("\0")) != SLICE_NOWHERE)
        return fail_as(err, ERROR_INVALID, "%s is not UTF-8 text. Save it as UTF-8", path);
    *order = json_pack("{ss}", "code", buffer_text(&text));
    return true;
}

static bool run_submit(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/jobs");
    AUTO_JSON json_t *order = NULL;
    AUTO_JSON json_t *job = NULL;

    return read_code(args_operand(args, 1), &order, err) &&
           remote_call(args, &(struct api_call){"POST", path.text, .json = order}, &job, err) &&
           job_follow(args, json_get_text(job, "id"), code, err);
}

const struct command command_job_submit = {
    .name = "job submit",
    .operands = "TASK FILE",
    .summary = "Run a Python program in a task, with the agent's token",
    .example = "LAZARET_TOKEN=$agent_token lazaret job submit --wait task_5f0c... reconcile.py",
    .options = OPTIONS(OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_submit,
};

static bool run_show(const struct arguments *args, enum exit_code *code, struct error *err)
{
    return job_follow(args, args_operand(args, 0), code, err);
}

const struct command command_job_show = {
    .name = "job show",
    .operands = "JOB",
    .summary = "Show a job's state and findings, as far as your token may see them",
    .example = "lazaret job show --wait job_5f0c...",
    .options = OPTIONS(OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_show,
};
