#include "helpers/executor/run.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "helpers/executor/runtime.h"
#include "helpers/executor/watch.h"
#include "helpers/executor/workspace.h"

enum { READ_END, WRITE_END, MAX_WORDS = 128 };

static const struct {
    const char *name;
    runtime_fn *prepare;
} runtimes[] = {{"bubblewrap", bubblewrap_prepare}, {"gvisor", gvisor_prepare}};

static void launch_free(struct launch *launch)
{
    json_release(&launch->job);
    json_release(&launch->environment);
    json_release(&launch->command);
    close_fd(&launch->fd);
}

static int cpus_of(const json_t *args)
{
    return (int)json_get_int(json_object_get(args, "budgets"), "cpus");
}

/* Numerical libraries would start a thread for each of the host's processors. */
static bool describe_job(struct launch *launch, struct error *err)
{
    const char *python = json_get_text(launch->args, "python"), *name;
    int folder_length = (int)(strrchr(python, '/') - python);
    json_t *value;

    launch->job = json_pack("[sssss]", python, "-IB", "-X", "utf8", "/code/start.py");
    launch->environment = json_pack("[ssoo]", "HOME=/tmp", "LANG=C.UTF-8",
                                    json_sprintf("PATH=%.*s", folder_length, python),
                                    json_sprintf("OMP_NUM_THREADS=%d", cpus_of(launch->args)));
    json_object_foreach (json_object_get(launch->args, "rlimits"), name, value)
        if (!json_push(launch->job, json_string(name), err) ||
            !json_push(launch->job, json_sprintf("%lld", json_integer_value(value)), err))
            return false;
    return (launch->job && launch->environment) || fail_memory(err);
}

static bool prepare_launch(struct launch *launch, struct error *err)
{
    launch->command = json_pack("[s]", json_get_text(launch->args, "program"));
    for (size_t i = 0; i < COUNT(runtimes); i++)
        if (json_text_is(json_object_get(launch->args, "runtime"), runtimes[i].name))
            return describe_job(launch, err) && runtimes[i].prepare(launch, err);
    return fail(err, "it does not know that runtime");
}

static bool hand_back(int socket, const struct launch *launch, struct workspace *workspace,
                      struct error *err)
{
    AUTO_JSON json_t *body = json_pack("{sO}", "command", launch->command);
    AUTO_CLOSE int broker = take_fd(&workspace->broker);
    int fds[] = {workspace->outputs, broker};

    return frame_send(socket, body, fds, broker < 0 ? 1 : 2, FRAME_NO_DEADLINE, err);
}

/* Keeps `count` processors, from the one that the scheduler chose, so that jobs spread out. */
static bool pin_to_processors(int count, struct error *err)
{
    int current = sched_getcpu();
    cpu_set_t set;

    if (current < 0 || sched_getaffinity(0, sizeof set, &set) < 0)
        return fail_errno(err, "read the processors");
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        size_t cpu = ((size_t)current + i) % CPU_SETSIZE;

        if (CPU_ISSET(cpu, &set) && count-- <= 0)
            CPU_CLR(cpu, &set);
    }
    return sched_setaffinity(0, sizeof set, &set) == 0 || fail_errno(err, "choose processors");
}

static void to_vector(const json_t *words, char *vector[MAX_WORDS])
{
    for (size_t i = 0; i < MAX_WORDS - 1; i++)
        vector[i] = (char *)json_string_value(json_array_get(words, i));
    vector[MAX_WORDS - 1] = NULL;
}

/* In the forked child. Returns only on failure. A user namespace of ours maps nobody else to 0, so
 * that is root on the host. */
static bool become_runtime(const struct launch *launch, const struct cgroup *cgroup,
                           int pipes[STREAM_COUNT][2], struct error *err)
{
    char *argv[MAX_WORDS], *environment[MAX_WORDS];
    bool has_fd = launch->fd >= 0;

    to_vector(launch->command, argv);
    to_vector(launch->environment, environment);
    if (dup2(pipes[STREAM_OUT][WRITE_END], STDOUT_FILENO) < 0 ||
        dup2(pipes[STREAM_ERR][WRITE_END], STDERR_FILENO) < 0 ||
        (has_fd && (dup2(launch->fd, RUNTIME_FD) < 0 || fcntl(RUNTIME_FD, F_SETFD, 0) < 0)) ||
        close_range(RUNTIME_FD + has_fd, ~0U, 0) < 0 || chdir("/") < 0)
        return fail_errno(err, "hand over descriptors");
    if (!(cgroup->version ? cgroup_join(cgroup, err)
                          : pin_to_processors(cpus_of(launch->args), err)) ||
        !confine_drop_privileges(geteuid() == 0, 0, err))
        return false;
    execve(argv[0], argv, environment);
    return fail_errno(err, "run %s", argv[0]);
}

static bool start(const struct launch *launch, struct watch *watch, struct error *err)
{
    int pipes[STREAM_COUNT][2];

    for (size_t i = 0; i < STREAM_COUNT; i++)
        if (pipe2(pipes[i], O_CLOEXEC) < 0)
            return fail_errno(err, "make a pipe");
    if ((watch->runtime = fork()) < 0)
        return fail_errno(err, "fork");
    if (watch->runtime == 0) {
        if (!become_runtime(launch, watch->meter.cgroup, pipes, err))
            fputs(err->text, stderr);
        _exit(127);
    }
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        close(pipes[i][WRITE_END]);
        watch->streams[i].pipe = pipes[i][READ_END];
    }
    return true;
}

static void report(const struct watch *watch, struct reply *reply)
{
    const char *cause = watch->cancelled ? "cancel" : watch->meter.exceeded;
    int status = watch->status;

    reply_data(reply, "cpu_ms", json_integer((json_int_t)watch->meter.cpu_ms));
    reply_data(reply, "stopped_by", cause ? json_string(cause) : json_null());
    reply_data(reply, "exit_code",
               json_integer(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)));
}

bool executor_run(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    AUTO(launch_free) struct launch launch = {request->args, *(const int *)state, .fd = -1};
    struct cgroup cgroup = cgroup_from_json(json_object_get(request->args, "cgroup"));
    struct watch watch = {
        .streams = {{.room = request->limits.log_bytes}, {.room = request->limits.log_bytes}},
        .meter = {json_object_get(request->args, "budgets"), &cgroup},
    };
    struct workspace workspace;

    if (!request_file(request, "stdout", &watch.streams[STREAM_OUT].file, err) ||
        !request_file(request, "stderr", &watch.streams[STREAM_ERR].file, err) ||
        !request_file(request, "handback", &watch.handback, err) ||
        !workspace_build(request, &workspace, err) || !prepare_launch(&launch, err) ||
        !hand_back(watch.handback, &launch, &workspace, err) || !start(&launch, &watch, err) ||
        !watch_job(&watch, err))
        return false;
    report(&watch, reply);
    return true;
}
