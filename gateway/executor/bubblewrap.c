#include "executor/bubblewrap.h"

#include "executor/versions.h"
#include "executor/workspace.h"

/* clang-format off */
const char *const bubblewrap_command[] = {
    BUBBLEWRAP_PATH,
    "--unshare-all", "--unshare-user", "--disable-userns", "--new-session", "--die-with-parent",
    "--cap-drop", "ALL", "--uid", "65534", "--gid", "65534", "--hostname", "job",
    "--clearenv",
    "--setenv", "PATH", "/usr/bin",
    "--setenv", "HOME", "/tmp",
    "--setenv", "LANG", "C.UTF-8",
    "--ro-bind", "/usr", "/usr",
    "--symlink", "usr/bin", "/bin",
    "--symlink", "usr/lib", "/lib",
    "--symlink", "usr/lib64", "/lib64",
    "--ro-bind-try", "/etc/alternatives", "/etc/alternatives",
    "--proc", "/proc",
    "--dev", "/dev",
    "--ro-bind", WORKSPACE_CODE, "/code",
    "--ro-bind", WORKSPACE_INPUTS, "/inputs",
    "--bind", WORKSPACE_OUTPUTS, "/outputs",
    "--bind", WORKSPACE_TMP, "/tmp",
    "--bind", WORKSPACE_TMP, "/dev/shm",
    "--remount-ro", "/dev",
    "--remount-ro", "/",
    "--chdir", "/tmp",
    "--",
    "/usr/bin/sh", "-c", "echo >&3 && exec \"$@\" 3>&-", "sh",
    PYTHON_PATH, "-I", "-B", "/code/job.py",
    NULL,
};
/* clang-format on */
