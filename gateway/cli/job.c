/* `lazaret job`. */
#include "cli/job.h"

#include "cli/saved.h"
#include "common/base/io.h"
#include "common/base/utf8.h"
#include "common/policy/plan.h"
#include "flow/lifecycle/state.h"

#define CODE_MAX_BYTES (16 * MIB)

void job_print_logs(const json_t *reply)
{
    print_lines("stdout | ", json_get_text(reply, "stdout"));
    print_lines("stderr | ", json_get_text(reply, "stderr"));
}

void print_plan(const json_t *plan)
{
    AUTO_BUFFER struct buffer text = buffer_new(PLAN_SHOWN_MAX_BYTES);

    plan_write_out(plan, &text);
    print_lines("plan | ", buffer_text(&text));
}

static bool print_job(const struct arguments *args, json_t *job, struct error *err)
{
    const json_t *verdict = json_object_get(job, "verdict");

    if (args_has(args, "json"))
        return print_json(job, err);
    if (!print_members(args, job,
                       NAMES("id", "state", "status", "code", "reason", "advice", "waiting",
                             "release", "attempt"),
                       err))
        return false;
    print_plan(json_object_get(job, "plan"));
    print_findings(json_is_object(verdict) ? verdict : job);
    return true;
}

static bool follow(const struct arguments *args, const char *id, enum exit_code *code,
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

bool job_submit(const struct arguments *args, const struct api_call *call, enum exit_code *code,
                struct error *err)
{
    AUTO_JSON json_t *job = NULL;

    if (!remote_call(args, call, &job, err))
        return false;
    const char *id = json_get_text(job, "id");

    if (!id)
        return fail(err, "the gateway's reply names no job");
    return follow(args, id, code, err) ||
           fail_within(
               err, "%s was admitted, so see it with `lazaret job show`. Following it failed", id);
}

static bool add_text(json_t *order, const char *key, struct buffer *text, const char *path,
                     struct error *err)
{
    struct slice bytes = buffer_slice(text);

    if (!utf8_valid(bytes) || slice_find(bytes, SLICE("\0")) != SLICE_NOWHERE)
        return fail_as(err, ERROR_INVALID, "%s is not UTF-8 text. Save it as UTF-8", path);
    return json_put(order, key, json_string(buffer_text(text)), err);
}

/* A plan goes as its text, so that an error can give its line. */
bool job_add_plan(const struct arguments *args, json_t *order, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(PLAN_MAX_BYTES);
    const char *path = args_value(args, "plan");

    return !path ||
           (saved_text_read(path, &text, err) && add_text(order, "plan", &text, path, err));
}

bool job_order_from_files(const struct arguments *args, json_t **order, struct error *err)
{
    AUTO_BUFFER struct buffer code = buffer_new(CODE_MAX_BYTES);
    const char *path = args_operand(args, 1);

    *order = json_object();
    return job_add_plan(args, *order, err) &&
           (!path ||
            (io_read_path(path, &code, err) && add_text(*order, "code", &code, path, err)));
}

static bool run_submit(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/tasks/", args_operand(args, 0), "/jobs");
    AUTO_JSON json_t *order = NULL;

    if (!job_order_from_files(args, &order, err))
        return false;
    struct api_call call = {"POST", path.text, .json = order,
                            .idempotency_key = args_value(args, "idempotency-key")};

    return job_submit(args, &call, code, err);
}

const struct command command_job_submit = {
    .name = "job submit",
    .operands = "TASK [FILE]",
    .summary = "Submit a plan, a Python program or both, with the agent's token",
    .example = "LAZARET_TOKEN=$agent_token lazaret job submit --wait task_5f0c... reconcile.py",
    .options =
        OPTIONS(OPTION_PLAN, OPTION_WAIT,
                {"idempotency-key", "KEY", "repeating the command with it gives the same job", 0},
                REMOTE_OPTIONS),
    .run = run_submit,
};

static bool run_show(const struct arguments *args, enum exit_code *code, struct error *err)
{
    return follow(args, args_operand(args, 0), code, err);
}

const struct command command_job_show = {
    .name = "job show",
    .operands = "JOB",
    .summary = "Show a job's state and findings, as far as your token may see them",
    .example = "lazaret job show --wait job_5f0c...",
    .options = OPTIONS(OPTION_WAIT, REMOTE_OPTIONS),
    .run = run_show,
};

static bool run_cancel(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/jobs/", args_operand(args, 0), "/cancel");
    AUTO_JSON json_t *job = NULL;

    (void)code;
    return remote_call(args, &(struct api_call){"POST", .path = path.text}, &job, err) &&
           print_job(args, job, err);
}

const struct command command_job_cancel = {
    .name = "job cancel",
    .operands = "JOB",
    .summary = "Stop a job, so that nothing of it is released",
    .example = "lazaret job cancel job_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_cancel,
};

static bool show_part(const struct arguments *args, const char *part,
                      void (*print)(const json_t *reply), struct error *err)
{
    struct api_path path = api_path("/v1/jobs/", args_operand(args, 0), part);
    AUTO_JSON json_t *reply = NULL;

    if (!remote_call(args, &(struct api_call){"GET", .path = path.text}, &reply, err))
        return false;
    if (args_has(args, "json"))
        return print_json(reply, err);
    if (json_is_object(json_object_get(reply, "pull")))
        return print_members(args, reply, NAMES("pull"), err);
    print(reply);
    return true;
}

static void print_code(const json_t *reply)
{
    print_plan(json_object_get(reply, "plan"));
    print_lines("", json_get_text(reply, "code"));
}

static bool run_code(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return show_part(args, "/code", print_code, err);
}

const struct command command_job_code = {
    .name = "job code",
    .operands = "JOB",
    .summary = "Show a job's code, if you have access to its inputs. This is audited",
    .example = "lazaret job code job_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_code,
};

static bool run_logs(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return show_part(args, "/logs", job_print_logs, err);
}

const struct command command_job_logs = {
    .name = "job logs",
    .operands = "JOB",
    .summary = "Show what a job printed, if you have access to its inputs. This is audited",
    .example = "lazaret job logs job_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_logs,
};
