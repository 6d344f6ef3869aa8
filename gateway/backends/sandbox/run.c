#include "backends/sandbox/run.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

#include "common/base/io.h"

/* The executor holds the wall time. The launcher's deadline is this much later, for the copying of
 * inputs and the runtime's start. */
#define START_ALLOWANCE_MS (2 * MINUTE_MS)
#define CANCEL_GRACE_MS (5 * SECOND_MS)

/* What the runtimes themselves take. gVisor makes several host threads for each of the job's. */
enum { BUBBLEWRAP_TASKS = 2, GVISOR_TASKS = 256, GVISOR_TASKS_EACH = 16, MAX_OPEN_FILES = 1024 };
#define GVISOR_MEMORY (64 * MIB)

/* The statuses of executor/start.py. */
static const struct {
    int64_t status;
    const char *cause;
} explained[] = {{201, CAUSE_IMPORT}, {202, "memory"}, {203, "processes"}, {204, "tmp"}};

struct run run_new(void)
{
    return (struct run){-1, -1, -1, -1, .handback = -1};
}

void run_free(struct run *run)
{
    if (run->is_under_way) {
        run_cancel(run);
        run_finish(run, -1);
    }
    cgroup_remove(&run->cgroup);
    json_release(&run->facts);
    close_fd(&run->outputs);
    close_fd(&run->stdout_file);
    close_fd(&run->stderr_file);
    close_fd(&run->broker);
    close_fd(&run->handback);
}

static bool make_cgroup(const struct sandbox *sandbox, const struct profile *profile,
                        struct cgroup *out, struct error *err)
{
    struct cgroup_limits limits = {profile->cpus, profile->memory_bytes,
                                   profile->processes + BUBBLEWRAP_TASKS};

    if (sandbox_is_gvisor(sandbox)) {
        limits.memory_bytes += GVISOR_MEMORY;
        limits.tasks = GVISOR_TASKS + profile->processes * GVISOR_TASKS_EACH;
    }
    return !sandbox->home.version ||
           cgroup_create(&sandbox->home, sandbox_owner(sandbox->gateway).text, &limits, out, err);
}

/* The executor's own count of CPU time stops the job first, and names the budget. bubblewrap's
 * init counts as one of the job's processes. */
static json_t *choose_rlimits(const struct sandbox *sandbox, const struct profile *profile)
{
    AUTO_JSON json_t *enforcement = sandbox_enforcement(sandbox);
    json_t *rlimits = json_pack("{si}", "RLIMIT_NOFILE", MAX_OPEN_FILES);
    const struct {
        const char *budget, *rlimit;
        uint64_t value;
    } rows[] = {
        {"cpuTime", "RLIMIT_CPU", profile->cpu_ms / SECOND_MS + 2},
        {"memory", "RLIMIT_AS", profile->memory_bytes},
        {"processes", "RLIMIT_NPROC", profile->processes + !sandbox_is_gvisor(sandbox)},
    };

    for (size_t i = 0; i < COUNT(rows); i++)
        if (!enforcement ||
            (json_text_is(json_object_get(enforcement, rows[i].budget), "rlimit") &&
             json_object_set_new(rlimits, rows[i].rlimit, json_integer((json_int_t)rows[i].value))))
            json_release(&rlimits);
    return rlimits;
}

static json_t *describe(const struct sandbox *sandbox, const struct run_order *order,
                        const struct run *run)
{
    json_t *parts = json_deep_copy(json_object_get(sandbox->environment, "parts"));

    if (order->more_parts && json_object_update(parts, order->more_parts) != 0)
        json_release(&parts);
    return json_pack(
        "{ss ss so ss s[] sO so so sb sb}", "runtime", sandbox->runtime, "program",
        sandbox->program, "parts", parts, "python", json_get_text(sandbox->environment, "python"),
        "inputs", "budgets", json_object_get(run->facts, "budgets"), "rlimits",
        choose_rlimits(sandbox, order->profile), "cgroup", cgroup_to_json(&run->cgroup), "broker",
        order->profile->broker != NULL, "network", order->is_online);
}

struct run_files {
    struct named_fd reads[RUN_MAX_INPUTS + 2];
    char names[RUN_MAX_INPUTS][2 * NAME_MAX_BYTES];
};

static bool list_inputs(const struct named_fd *inputs, json_t *names, struct run_files *files,
                        struct error *err)
{
    for (size_t i = 0; inputs && i < RUN_MAX_INPUTS && inputs[i].name; i++) {
        snprintf(files->names[i], sizeof files->names[i], "input:%s", inputs[i].name);
        files->reads[i + 1] = (struct named_fd){files->names[i], inputs[i].fd};
        if (!json_push(names, json_string(inputs[i].name), err))
            return false;
    }
    return true;
}

static bool call_executor(const struct sandbox *sandbox, const struct run_order *order, int code,
                          struct run *run, struct error *err)
{
    static const char *const no_checks[] = {NULL};
    AUTO_JSON json_t *args = describe(sandbox, order, run);
    struct run_files files = {.reads = {{"code", code}}};
    AUTO_CLOSE int far = -1;

    if (!args)
        return fail_memory(err);
    if (!list_inputs(order->inputs, json_object_get(args, "inputs"), &files, err) ||
        !frame_channel(&run->handback, &far, err))
        return false;
    struct order call = {
        "executor",
        "run",
        no_checks,
        .args = args,
        .reads = files.reads,
        .writes =
            FILES({"stdout", run->stdout_file}, {"stderr", run->stderr_file}, {"handback", far}),
        .time_ms = order->profile->wall_ms + START_ALLOWANCE_MS,
    };

    call_start(&sandbox->gateway->inspector, &call, &run->call);
    run->is_under_way = true;
    return true;
}

bool run_start(const struct sandbox *sandbox, const struct run_order *order, struct run *run,
               struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    AUTO_CLOSE int code = -1;
    struct error silence;

    run->facts = json_pack("{so}", "budgets", profile_budgets(order->profile));
    if (!io_memory_file(&code, err) || !io_write(code, order->code, err) ||
        !io_memory_file(&run->stdout_file, err) || !io_memory_file(&run->stderr_file, err) ||
        !make_cgroup(sandbox, order->profile, &run->cgroup, err) ||
        !call_executor(sandbox, order, code, run, err))
        return false;
    if (!frame_receive(run->handback, run->call.deadline, &frame, &silence) || !frame.fd_count)
        return true;
    run->outputs = take_fd(&frame.fds[0]);
    run->broker = frame.fd_count > 1 ? take_fd(&frame.fds[1]) : -1;
    return json_object_update(run->facts, frame.body) == 0 || fail_memory(err);
}

/* The executor is asked first, so that it can still say how much CPU time the run took. */
void run_cancel(struct run *run)
{
    struct error late;

    shutdown(run->handback, SHUT_WR);
    if (run->call.started &&
        !frame_wait(run->call.status, POLLIN, clock_monotonic() + CANCEL_GRACE_MS, &late))
        call_cancel(&run->call);
}

static const char *cause_of(const json_t *data)
{
    const json_t *status = json_object_get(data, "exit_code");

    if (json_get_text(data, "stopped_by"))
        return json_get_text(data, "stopped_by");
    for (size_t i = 0; i < COUNT(explained); i++)
        if (json_integer_value(status) == explained[i].status)
            return explained[i].cause;
    return json_is_integer(status) && json_integer_value(status) == 0 ? "" : CAUSE_EXIT;
}

static void explain(struct run *run, const json_t *data)
{
    const json_t *budget = json_object_get(json_object_get(run->facts, "budgets"), run->cause);

    if (budget)
        snprintf(run->reason, sizeof run->reason, "it ran out of its budget %s: %s", run->cause,
                 units_format(profile_budget_unit(run->cause), (uint64_t)json_integer_value(budget))
                     .text);
    else
        snprintf(run->reason, sizeof run->reason, "its code exited with %d",
                 (int)json_get_int(data, "exit_code"));
}

void run_finish(struct run *run, int cancel)
{
    struct pollfd watches[] = {{run->call.status, POLLIN, 0}, {cancel, POLLIN, 0}};
    AUTO_REPLY struct reply reply = {0};
    struct error failure;
    bool cancelled = run->call.started &&
                     TEMP_FAILURE_RETRY(poll(watches, 2, clock_until(run->call.deadline))) > 0 &&
                     !watches[0].revents;

    if (cancelled)
        run_cancel(run);
    bool finished = call_finish(&run->call, &reply, &failure);

    run->is_under_way = false;
    cgroup_remove(&run->cgroup);
    run->cpu_ms = finished ? (uint64_t)json_get_int(reply.data, "cpu_ms") : run->call.ending.cpu_ms;
    snprintf(run->cause, sizeof run->cause, "%s",
             cancelled  ? CAUSE_CANCEL
             : finished ? cause_of(reply.data)
                        : CAUSE_RUNTIME);
    if (finished)
        explain(run, reply.data);
    else
        memcpy(run->reason, failure.text, sizeof run->reason);
}

bool run_read_log(int file, struct buffer *out, struct error *err)
{
    uint64_t size;

    if (!io_size(file, &size, err))
        return false;
    size_t len = size < out->max ? size : out->max - 1;
    void *room = buffer_extend(out, len);

    return buffer_ok(out, err) && io_read_at(file, room, len, 0, err);
}
