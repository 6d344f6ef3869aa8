#include "base/names.h"
#include "executor/runtime.h"
#include "executor/syscalls.h"
#include "executor/workspace.h"

_Static_assert(RUNTIME_FD == 3, "--seccomp names it");

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the paths are joined literals */
static const char *const options[] = {
    "--unshare-all", "--unshare-user", "--disable-userns", "--new-session", "--die-with-parent",
    "--cap-drop", "ALL", "--uid", "65534", "--gid", "65534", "--hostname", "job",
    "--seccomp", "3",
    "--ro-bind", WORKSPACE_ROOT, "/",
    "--proc", "/proc",
    "--dev", "/dev",
    "--ro-bind", WORKSPACE_RUN, "/run",
    "--bind", WORKSPACE_OUTPUTS, "/outputs",
    "--bind", WORKSPACE_TMP, "/tmp",
    "--bind", WORKSPACE_TMP, "/dev/shm",
    "--remount-ro", "/dev",
    "--chdir", "/tmp",
    NULL,
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

/* bubblewrap passes its own environment on, and that is `launch->environment`. */
bool bubblewrap_prepare(struct launch *launch, struct error *err)
{
    bool is_online = json_get_bool(launch->args, "network");

    return syscalls_bpf(&launch->fd, err) && add_words(launch->command, options, err) &&
           add_words(launch->command, is_online ? NAMES("--share-net", "--") : NAMES("--"), err) &&
           (json_array_extend(launch->command, launch->job) == 0 || fail_memory(err));
}
