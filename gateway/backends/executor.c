/* The gateway's side of the bundled executor (executor/run.h). */
#include <poll.h>
#include <stdio.h>

#include "backends/backend.h"
#include "base/io.h"

struct job_files {
    struct named_fd reads[POLICY_MAX_INPUTS + 2];
    char names[POLICY_MAX_INPUTS][NAME_MAX_BYTES + 8];
};

static json_t *describe(const struct assignment *job, int code, struct job_files *files)
{
    const struct profile *profile = job->profile;
    json_t *inputs = json_array();

    *files = (struct job_files){.reads = {{"code", code}}};
    for (size_t i = 0; i < job->policy->input_count; i++) {
        snprintf(files->names[i], sizeof files->names[i], "input:%s", job->policy->inputs[i].name);
        files->reads[i + 1] = (struct named_fd){files->names[i], job->staging->inputs[i].csv};
        if (json_array_append_new(inputs, json_string(job->policy->inputs[i].name)) != 0)
            json_release(&inputs);
    }
    return json_pack("{so sI sI sI sI sI}", "inputs", inputs, "cpus", (json_int_t)profile->cpus,
                     "wall_ms", (json_int_t)profile->wall_ms, "memory_bytes",
                     (json_int_t)profile->memory_bytes, "outputs_bytes",
                     (json_int_t)profile->outputs_bytes, "tmp_bytes",
                     (json_int_t)profile->tmp_bytes);
}

static bool start(const struct assignment *job, struct instance *instance, int *handback,
                  struct call *call, struct error *err)
{
    static const char *const no_checks[] = {NULL};
    const json_t *text = json_object_get(job->source, "code");
    AUTO_CLOSE int code = -1;
    AUTO_CLOSE int far = -1;
    struct job_files files;

    if (!io_memory_file(&code, err) ||
        !io_write(code, slice_of(json_string_value(text), json_string_length(text)), err) ||
        !io_memory_file(&instance->stdout_file, err) ||
        !io_memory_file(&instance->stderr_file, err) || !frame_channel(handback, &far, err))
        return false;
    AUTO_JSON json_t *args = describe(job, code, &files);
    struct order order = {
        .worker = "executor",
        .operation = "run",
        .checks = no_checks,
        .args = args,
        .reads = files.reads,
        .writes = FILES({"stdout", instance->stdout_file}, {"stderr", instance->stderr_file},
                        {"handback", far}),
        .time_ms = job->profile->wall_ms,
    };

    call_start(&job->gateway->inspector, &order, call);
    return true;
}

static bool is_cancelled_first(const struct assignment *job, const struct call *call)
{
    struct pollfd watches[] = {{call->status, POLLIN, 0}, {job->cancel, POLLIN, 0}};

    return call->started && TEMP_FAILURE_RETRY(poll(watches, 2, clock_until(call->deadline))) > 0 &&
           !watches[0].revents;
}

/* The frame was sent before the job started, so it is there even if the job was killed. */
static void take_handback(int handback, struct instance *instance)
{
    AUTO_FRAME struct frame frame = {0};
    struct error absent;

    if (frame_receive(handback, 0, &frame, &absent) && frame.fd_count == 1) {
        instance->producer = json_incref(frame.body);
        instance->outputs = take_fd(&frame.fds[0]);
    }
}

static bool stop(const struct assignment *job, struct instance *instance, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int handback = -1;
    struct error failure;
    struct call call;

    if (!start(job, instance, &handback, &call, err))
        return false;
    bool cancelled = is_cancelled_first(job, &call);

    if (cancelled)
        call_cancel(&call);
    bool finished = call_finish(&call, &reply, &failure);
    const json_t *exit_code = json_object_get(reply.data, "exit_code");

    take_handback(handback, instance);
    instance->cpu_ms = call.ending.cpu_ms;
    if (cancelled)
        return instance_reject(instance, CODE_INTERRUPTED, "the gateway stopped while it ran");
    if (call.ending.kind == ENDING_TIMED_OUT)
        return instance_reject(instance, CODE_DEADLINE, "it was stopped after its wallTime of %s",
                               units_format(UNIT_MILLISECONDS, job->profile->wall_ms).text);
    if (!finished)
        return instance_reject(instance, CODE_RUNTIME_UNAVAILABLE, "%s", failure.text);
    if (!json_is_integer(exit_code) || json_integer_value(exit_code) != 0)
        return instance_reject(instance, CODE_JOB_FAILED, "its code exited with %d",
                               (int)json_integer_value(exit_code));
    return true;
}

static bool collect(const struct assignment *job, struct instance *instance, struct snapshot *out,
                    struct error *err)
{
    if (instance->outputs < 0)
        return instance_reject(instance, CODE_INTERRUPTED,
                               "its outputs were lost before they could be collected");
    return snapshot_of_folder(&job->gateway->inspector, instance->outputs, out, err);
}

/* The processes were gone when `stop` returned, and this descriptor is all that holds the files. */
static bool dispose(const struct assignment *job, struct instance *instance, struct error *err)
{
    (void)job, (void)err;
    close_fd(&instance->outputs);
    return true;
}

const struct backend executor_backend = {stop, collect, dispose};
