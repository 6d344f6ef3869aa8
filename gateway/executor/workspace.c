#include "executor/workspace.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/io.h"

/* Well past any snapshot limit, so that the collector, not a full disk, explains a refusal. */
enum { MAX_INODES = 50000 };

static bool mount_sized(const char *path, int64_t bytes, struct error *err)
{
    char options[96];

    snprintf(options, sizeof options, "mode=777,size=%" PRId64 ",nr_inodes=%d", bytes, MAX_INODES);
    if (bytes <= 0) /* which tmpfs would take for no limit */
        return fail(err, "the request gives %s no size", path);
    if (mkdir(path, 0755) < 0 || mount("tmpfs", path, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0)
        return fail_errno(err, "mount %s", path);
    return true;
}

static bool copy_in(const struct request *request, const char *file, const char *path,
                    struct error *err)
{
    AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    uint64_t size;
    int from;

    if (to < 0)
        return fail_errno(err, "create %s", path);
    return request_file(request, file, &from, err) && io_size(from, &size, err) &&
           io_copy(from, 0, size, to, err);
}

static bool copy_inputs(const struct request *request, struct error *err)
{
    char file[PATH_MAX], path[PATH_MAX];
    json_t *name;
    size_t i;

    json_array_foreach (json_object_get(request->args, "inputs"), i, name) {
        snprintf(file, sizeof file, "input:%s", json_string_value(name));
        snprintf(path, sizeof path, WORKSPACE_INPUTS "/%s.csv", json_string_value(name));
        if (!copy_in(request, file, path, err))
            return false;
    }
    return true;
}

bool workspace_build(const struct request *request, int *outputs, struct error *err)
{
    umask(022);
    /* The runtime looks its own children up in /proc, so that must show this process namespace. */
    if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0 ||
        mount("tmpfs", WORKSPACE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=755") < 0 ||
        mkdir(WORKSPACE_CODE, 0755) < 0 || mkdir(WORKSPACE_INPUTS, 0755) < 0)
        return fail_errno(err, "mount the job's workspace");
    if (!copy_in(request, "code", WORKSPACE_CODE "/job.py", err) || !copy_inputs(request, err) ||
        !mount_sized(WORKSPACE_OUTPUTS, json_get_int(request->args, "outputs_bytes"), err) ||
        !mount_sized(WORKSPACE_TMP, json_get_int(request->args, "tmp_bytes"), err))
        return false;
    *outputs = open(WORKSPACE_OUTPUTS, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return *outputs >= 0 || fail_errno(err, "open the job's outputs");
}
