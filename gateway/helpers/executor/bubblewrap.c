/* bubblewrap reads the whole table of mounts for each one that it makes, which took a tenth of a
 * small job's time. So the job's view is put together here, and bubblewrap binds it in one piece.
 * The kernel locks each mount's flags as it enters the job's user namespace. */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/confine/mount.h"
#include "helpers/executor/runtime.h"
#include "helpers/executor/workspace.h"

#define DEV WORKSPACE_ROOT "/dev"
#define PLAIN (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV)
#define DEVICE (MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC | MOUNT_ATTR_RDONLY)

_Static_assert(RUNTIME_FD == 3, "--seccomp names it");

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the path is joined literals */
static const char *const options[] = {
    "--unshare-all", "--unshare-user", "--disable-userns", "--new-session", "--die-with-parent",
    "--cap-drop", "ALL", "--uid", "65534", "--gid", "65534", "--hostname", "job",
    "--seccomp", "3",
    "--dev-bind", WORKSPACE_ROOT, "/",
    "--proc", "/proc",
    "--chdir", "/tmp",
    NULL,
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

static const struct bind {
    const char *source, *target;
    uint64_t flags;
} binds[] = {
    {WORKSPACE_RUN, "/run", PLAIN | MOUNT_ATTR_RDONLY},
    {WORKSPACE_OUTPUTS, "/outputs", PLAIN},
    {WORKSPACE_TMP, "/tmp", PLAIN},
    {WORKSPACE_TMP, "/dev/shm", PLAIN},
    {"/dev/null", "/dev/null", DEVICE},
    {"/dev/zero", "/dev/zero", DEVICE},
    {"/dev/full", "/dev/full", DEVICE},
    {"/dev/random", "/dev/random", DEVICE},
    {"/dev/urandom", "/dev/urandom", DEVICE},
    {"/dev/tty", "/dev/tty", DEVICE},
};

static const struct {
    const char *name, *target;
} device_links[] = {
    {"fd", "/proc/self/fd"},       {"stdin", "/proc/self/fd/0"}, {"stdout", "/proc/self/fd/1"},
    {"stderr", "/proc/self/fd/2"}, {"ptmx", "pts/ptmx"},
};

static bool mount_dev(struct error *err)
{
    if (mount("tmpfs", DEV, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0 ||
        mkdir(DEV "/pts", 0755) < 0 ||
        mount("devpts", DEV "/pts", "devpts", MS_NOSUID | MS_NOEXEC,
              "newinstance,ptmxmode=0666,mode=620") < 0)
        return fail_errno(err, "mount the job's /dev");
    for (size_t i = 0; i < COUNT(device_links); i++)
        if (symlink(device_links[i].target, path_join(DEV, device_links[i].name).text) < 0)
            return fail_errno(err, "make the job's /dev/%s", device_links[i].name);
    return true;
}

static bool attach(const struct bind *bind, struct error *err)
{
    AUTO_CLOSE int tree = mount_detach(bind->source);

    return (tree >= 0 && mount_restrict(tree, "", bind->flags) &&
            mount_attach(tree, path_format(WORKSPACE_ROOT "%s", bind->target))) ||
           fail_errno(err, "mount %s for the job", bind->target);
}

static bool complete_root(struct error *err)
{
    struct mount_attr sealed = {.attr_set = MOUNT_ATTR_RDONLY};

    if (!mount_restrict(AT_FDCWD, WORKSPACE_ROOT, PLAIN))
        return fail_errno(err, "restrict the job's root");
    if (!mount_dev(err))
        return false;
    for (const struct bind *bind = binds; bind < binds + COUNT(binds); bind++)
        if (!attach(bind, err))
            return false;
    return mount_setattr(AT_FDCWD, DEV, 0, &sealed, sizeof sealed) == 0 ||
           fail_errno(err, "make the job's /dev read-only");
}

/* bubblewrap passes its own environment on, and that is `launch->environment`. */
bool bubblewrap_prepare(struct launch *launch, struct error *err)
{
    bool is_online = json_get_bool(launch->args, "network");

    return complete_root(err) && io_reopen_readonly(launch->filter, &launch->fd, err) &&
           add_words(launch->command, options, err) &&
           add_words(launch->command, is_online ? NAMES("--share-net", "--") : NAMES("--"), err) &&
           (json_array_extend(launch->command, launch->job) == 0 || fail_memory(err));
}
