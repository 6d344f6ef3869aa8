#include "cli/server_process.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/base/program.h"
#include "common/spawn/process.h"
#include "server/service.h"

bool server_become(const char *state, const char *listen, struct error *err)
{
    struct path path;

    if (!process_locate("server", &path, err))
        return false;
    execv(path.text, (char *const[]){path.text, (char *)state, (char *)listen, NULL});
    return fail_errno(err, "cannot run %s", path.text);
}

/* In a session of its own, so that Ctrl-C reaches it only through its parent. */
static _Noreturn void run_child(const char *state, const char *listen, int output)
{
    struct error err;

    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || setsid() < 0 || dup2(output, STDOUT_FILENO) < 0)
        error_set_errno(&err, "start the server");
    else if (server_become(state, listen, &err))
        abort();
    _exit((int)program_report(&err));
}

/* It has said why on stderr. */
static bool fail_ended(struct server_process *server, struct error *err)
{
    int status = 0;

    waitpid(server->pid, &status, 0);
    server->pid = 0;
    bool is_fault = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_FAULT;

    return fail_as(err, is_fault ? ERROR_INVALID : ERROR_UNAVAILABLE, "the server has stopped");
}

bool server_process_start(const char *state, const char *listen, struct server_process *out,
                          struct error *err)
{
    char line[sizeof SERVICE_READY + sizeof out->url];
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "make a pipe");
    AUTO_CLOSE int output = ends[0];

    program_hold_signals();
    if ((out->pid = fork()) == 0)
        run_child(state, listen, ends[1]);
    close(ends[1]);
    if (out->pid < 0)
        return fail_errno(err, "start the server");
    /* It writes its one line at once. */
    ssize_t length = TEMP_FAILURE_RETRY(read(output, line, sizeof line));
    struct slice url = slice_trim(slice_of(line, length > 0 ? (size_t)length : 0));

    return (slice_strip_prefix(&url, SLICE(SERVICE_READY)) &&
            slice_to_text(url, out->url, sizeof out->url)) ||
           fail_ended(out, err);
}

bool server_process_wait(struct server_process *server, struct error *err)
{
    return program_await_stop() || fail_ended(server, err);
}

void server_process_stop(struct server_process *server)
{
    if (server->pid > 0 && kill(server->pid, SIGTERM) == 0)
        TEMP_FAILURE_RETRY(waitpid(server->pid, NULL, 0));
    server->pid = 0;
}
