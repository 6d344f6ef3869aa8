#include "common/spawn/process.h"

#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "common/wire/spawn.h"

bool process_locate(const char *name, struct path *out, struct error *err)
{
    char self[PATH_MAX] = "";

    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return fail_errno(err, "find this program's own path");
    const char *folder = dirname(self);
    bool is_beside = slice_ends_with(slice_text(folder), SLICE("/libexec/lazaret"));

    *out = path_format("%s%s/lazaret-%s", folder, is_beside ? "" : "/../libexec/lazaret", name);
    return true;
}

static int describe_files(posix_spawn_file_actions_t *files, int control, bool keep_stderr)
{
    return posix_spawn_file_actions_adddup2(files, control, SPAWN_CONTROL_FD) ||
           posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
           posix_spawn_file_actions_addopen(files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) ||
           (!keep_stderr &&
            posix_spawn_file_actions_adddup2(files, STDOUT_FILENO, STDERR_FILENO)) ||
           posix_spawn_file_actions_addclosefrom_np(files, SPAWN_CONTROL_FD + 1);
}

static int describe_signals(posix_spawnattr_t *attributes)
{
    sigset_t none, all;

    sigemptyset(&none);
    sigfillset(&all);
    return posix_spawnattr_setsigmask(attributes, &none) ||
           posix_spawnattr_setsigdefault(attributes, &all) ||
           posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
                                                    POSIX_SPAWN_SETSIGDEF);
}

bool process_start(const char *path, char *const *environment, bool keep_stderr,
                   struct process *out, struct error *err)
{
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t files = {0};
    AUTO(posix_spawnattr_destroy) posix_spawnattr_t attributes = {0};
    AUTO_CLOSE int near = -1;
    AUTO_CLOSE int far = -1;
    char *const argv[] = {(char *)path, NULL};
    pid_t pid;

    if (!frame_channel(&near, &far, err))
        return false;
    if (posix_spawn_file_actions_init(&files) || posix_spawnattr_init(&attributes) ||
        describe_files(&files, far, keep_stderr) || describe_signals(&attributes))
        return fail_memory(err);
    if ((errno = posix_spawn(&pid, path, &files, &attributes, argv, environment)) != 0)
        return fail_errno(err, "cannot run %s", path);
    if ((out->pidfd = pidfd_open(pid, 0)) < 0) {
        error_set_errno(err, "watch %s", path);
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return false;
    }
    out->control = take_fd(&near);
    return true;
}

void process_end(struct process *process, bool kill)
{
    siginfo_t info;

    close_fd(&process->control);
    if (process->pidfd < 0)
        return;
    if (kill)
        pidfd_send_signal(process->pidfd, SIGKILL, NULL, 0);
    /* What the restarter started is not our child. */
    if (TEMP_FAILURE_RETRY(waitid(P_PIDFD, (id_t)process->pidfd, &info, WEXITED)) < 0)
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){process->pidfd, POLLIN, 0}, 1, -1));
    close_fd(&process->pidfd);
}
