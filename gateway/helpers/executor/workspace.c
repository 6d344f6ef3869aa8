#include "helpers/executor/workspace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/confine/mount.h"
#include "helpers/executor/files.h"

enum { MAX_PARTS = 256, BROKER_BACKLOG = 16 };

/* The parts are taken hold of first, since the workspace may cover the folder that they are in. */
static bool clone_parts(json_t *parts, int trees[MAX_PARTS], struct error *err)
{
    const char *name;
    json_t *source;

    if (json_object_size(parts) > MAX_PARTS)
        return fail(err, "the environment has more than %d parts", MAX_PARTS);
    json_object_foreach (parts, name, source)
        if ((*trees++ = mount_detach(json_string_value(source))) < 0)
            return fail_errno(err, "open %s", json_string_value(source));
    return true;
}

static bool attach_parts(json_t *parts, int trees[MAX_PARTS], struct error *err)
{
    const char *name;
    json_t *source;

    json_object_foreach (parts, name, source) {
        AUTO_CLOSE int tree = *trees++;
        struct path target = path_format(WORKSPACE_ROOT "%s", name);

        /* A part that covered /inputs would have the job's data written into it, on the host. */
        if (access(target.text, F_OK) == 0)
            return fail(err, "the environment has %s, which the sandbox needs. Build it elsewhere",
                        name);
        if (!mount_attach(tree, target))
            return fail_errno(err, "mount %s for the job", name);
    }
    return true;
}

static bool mount_skeleton(struct error *err)
{
    const char *const *folders =
        NAMES("code", "dev", "dev/shm", "inputs", "outputs", "proc", "run", "sys", "tmp");

    /* The runtime looks its own children up in /proc, so that must show this process namespace. */
    if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
        return errno == EPERM ? fail(err, "the job cannot have a /proc of its own: " PROC_IS_MASKED)
                              : fail_errno(err, "mount the job's /proc");
    if (mount("tmpfs", WORKSPACE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0 ||
        mkdir(WORKSPACE_RUN, 0755) < 0 || mkdir(WORKSPACE_RUNTIME, 0777) < 0 ||
        mkdir(WORKSPACE_ROOT, 0755) < 0 ||
        mount("tmpfs", WORKSPACE_ROOT, "tmpfs", 0, "mode=755") < 0)
        return fail_errno(err, "mount the job's workspace");
    for (; *folders; folders++) {
        if (mkdir(path_join(WORKSPACE_ROOT, *folders).text, 0755) < 0)
            return fail_errno(err, "make /%s for the job", *folders);
    }
    return true;
}

/* There is room for one page and one inode past the budget, so a full folder has passed it. The
 * folder itself takes another inode. */
static bool mount_sized(const char *path, const json_t *budgets, const char *key, struct error *err)
{
    char options[96];

    snprintf(options, sizeof options, "mode=777,size=%" PRId64 ",nr_inodes=%" PRId64,
             json_get_int(budgets, key) + getpagesize(), json_get_int(budgets, "inodes") + 2);
    if (mkdir(path, 0755) < 0 || mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0)
        return fail_errno(err, "mount %s", path);
    return true;
}

static bool create(const char *path, int *fd, struct error *err)
{
    *fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    return *fd >= 0 || fail_errno(err, "create %s", path);
}

bool workspace_write(const char *path, struct slice bytes, struct error *err)
{
    AUTO_CLOSE int fd = -1;

    return create(path, &fd, err) && io_write(fd, bytes, err);
}

static bool copy_in(const struct request *request, const char *file, const char *path,
                    struct error *err)
{
    AUTO_CLOSE int to = -1;
    uint64_t size;
    int from;

    return create(path, &to, err) && request_file(request, file, &from, err) &&
           io_size(from, &size, err) && io_copy(from, 0, size, to, err);
}

static bool copy_files(const struct request *request, struct error *err)
{
    json_t *name;
    size_t i;

    json_array_foreach (json_object_get(request->args, "inputs"), i, name) {
        if (!copy_in(request, path_format("input:%s", json_string_value(name)).text,
                     path_join(WORKSPACE_ROOT "/inputs", json_string_value(name)).text, err))
            return false;
    }
    return copy_in(request, "code", WORKSPACE_ROOT "/code/job.py", err) &&
           workspace_write(WORKSPACE_ROOT "/code/start.py", executor_file("start.py"), err);
}

/* nosuid and nodev are left to the runtime: runsc cannot remount a root that has them. */
static bool seal_root(struct error *err)
{
    return mount_restrict(AT_FDCWD, WORKSPACE_ROOT, MOUNT_ATTR_RDONLY) ||
           fail_errno(err, "make the job's root read-only");
}

static bool listen_for_broker(int *fd, struct error *err)
{
    struct sockaddr_un address = {AF_UNIX, WORKSPACE_RUN "/broker.sock"};

    if ((*fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
        bind(*fd, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(*fd, BROKER_BACKLOG) < 0)
        return fail_errno(err, "make the broker's socket");
    return true;
}

static bool build(const struct request *request, struct workspace *out, struct error *err)
{
    const json_t *budgets = json_object_get(request->args, "budgets");
    json_t *parts = json_object_get(request->args, "parts");
    int trees[MAX_PARTS] = {0};

    if (!clone_parts(parts, trees, err) || !mount_skeleton(err) ||
        !attach_parts(parts, trees, err) || !copy_files(request, err) || !seal_root(err) ||
        !mount_sized(WORKSPACE_OUTPUTS, budgets, "outputs", err) ||
        !mount_sized(WORKSPACE_TMP, budgets, "tmp", err) ||
        (json_get_bool(request->args, "broker") && !listen_for_broker(&out->broker, err)))
        return false;
    out->outputs = open(WORKSPACE_OUTPUTS, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return out->outputs >= 0 || fail_errno(err, "open the job's outputs");
}

bool workspace_build(const struct request *request, struct workspace *out, struct error *err)
{
    *out = (struct workspace){-1, -1};
    umask(0);
    bool built = build(request, out, err);

    umask(022);
    return built;
}
