#include "executor/run.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "executor/bubblewrap.h"
#include "executor/logs.h"
#include "executor/versions.h"
#include "executor/workspace.h"

enum { OUT, ERR, READY, PIPE_COUNT, READ_END = 0, WRITE_END = 1, JOB_MAX_FILES = 1024 };

static bool hand_back(const struct versions *versions, const struct request *request, int outputs,
                      struct error *err)
{
    AUTO_JSON json_t *command = json_array();
    struct utsname host;
    int socket;

    for (const char *const *word = bubblewrap_command; *word; word++)
        if (!json_push(command, json_string(*word), err))
            return false;
    if (uname(&host) < 0)
        return fail_errno(err, "uname");
    AUTO_JSON json_t *producer = json_pack(
        "{ss ss ss ss sO sI sO}", "runtime", "bubblewrap", "runtime_version",
        versions->bubblewrap.text, "python", versions->python.text, "kernel", host.release,
        "command", command, "host_uid",
        (json_int_t)(versions->is_root ? CONFINE_NOBODY : geteuid()), "budgets", request->args);

    return request_file(request, "handback", &socket, err) &&
           frame_send(socket, producer, &outputs, 1, FRAME_NO_DEADLINE, err);
}

static bool cap(int resource, int64_t value)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) < 0)
        return false;
    limit.rlim_cur = limit.rlim_max =
        (rlim_t)value < limit.rlim_max ? (rlim_t)value : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

/* In the forked child. Returns only on failure. */
static void become_job(const struct versions *versions, const json_t *budgets,
                       int pipes[PIPE_COUNT][2])
{
    int64_t cpu_seconds =
        (json_get_int(budgets, "cpus") * json_get_int(budgets, "wall_ms") + SECOND_MS - 1) /
        SECOND_MS;
    char *const environment[] = {NULL};
    struct error err;

    if (dup2(pipes[OUT][WRITE_END], STDOUT_FILENO) < 0 ||
        dup2(pipes[ERR][WRITE_END], STDERR_FILENO) < 0 ||
        dup2(pipes[READY][WRITE_END], READY_FD) < 0 || close_range(READY_FD + 1, ~0U, 0) < 0 ||
        !cap(RLIMIT_DATA, json_get_int(budgets, "memory_bytes")) ||
        !cap(RLIMIT_CPU, cpu_seconds + 1) || !cap(RLIMIT_NOFILE, JOB_MAX_FILES) ||
        !confine_drop_privileges(versions->is_root, 0, &err))
        return;
    execve(bubblewrap_command[0], (char *const *)bubblewrap_command, environment);
}

/* Until the job has said that it is ready, whatever is on stderr came from the runtime. */
static bool await_ready(int ready, int errors, struct error *err)
{
    char text[300] = "";

    if (TEMP_FAILURE_RETRY(read(ready, text, 1)) == 1)
        return true;
    if (TEMP_FAILURE_RETRY(read(errors, text, sizeof text - 1)) < 0)
        return fail_errno(err, "the sandbox did not start");
    return fail(err,
                "the sandbox did not start (%.*s). bubblewrap needs user namespaces for "
                "unprivileged users",
                SLICE_ARGS(slice_trim(slice_text(text))));
}

static bool supervise(const struct versions *versions, const struct request *request, int *status,
                      struct error *err)
{
    struct log_stream logs[2] = {{.room = request->limits.log_bytes},
                                 {.room = request->limits.log_bytes}};
    int pipes[PIPE_COUNT][2];

    if (!request_file(request, "stdout", &logs[OUT].file, err) ||
        !request_file(request, "stderr", &logs[ERR].file, err))
        return false;
    for (size_t i = 0; i < PIPE_COUNT; i++)
        if (pipe2(pipes[i], O_CLOEXEC) < 0)
            return fail_errno(err, "make a pipe");
    pid_t pid = fork();

    if (pid == 0) {
        become_job(versions, request->args, pipes);
        _exit(127);
    }
    if (pid < 0)
        return fail_errno(err, "fork");
    for (size_t i = 0; i < PIPE_COUNT; i++)
        close(pipes[i][WRITE_END]);
    logs[OUT].pipe = pipes[OUT][READ_END];
    logs[ERR].pipe = pipes[ERR][READ_END];
    return await_ready(pipes[READY][READ_END], logs[ERR].pipe, err) && logs_pump(logs, err) &&
           (TEMP_FAILURE_RETRY(waitpid(pid, status, 0)) == pid || fail_errno(err, "wait"));
}

bool executor_run(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    AUTO_CLOSE int outputs = -1;
    int status;

    if (!workspace_build(request, &outputs, err) || !hand_back(state, request, outputs, err) ||
        !supervise(state, request, &status, err))
        return false;
    reply_data(reply, "exit_code",
               json_integer(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)));
    return true;
}
