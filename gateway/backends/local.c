/* Pulls from this host's file system: a folder, or a drive's image, beneath the backend's `path`.
 *
 * The sandbox could write there, so no link is followed on the way to the reference. The gateway
 * only opens it: the collect worker reads it. */
#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "backends/type.h"
#include "common/base/io.h"

enum { REMOVE_MAX_DEPTH = 128, REF_BYTES = 256 };

static const struct setting directory_settings[] = {{"path", SETTING_PATH, .is_required = true},
                                                    {0}};
static const struct setting ext4_settings[] = {
    {"path", SETTING_PATH, .is_required = true},
    {"outputs", SETTING_TEXT, .fallback = "/"},
    {0},
};

static int open_beneath(int folder, const char *path, uint64_t flags, uint64_t resolve)
{
    struct open_how how = {.flags = flags | O_CLOEXEC,
                           .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | resolve};

    return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

/* `*fd` is -1, and the instance rejected, if there is no such path. */
static bool open_reference(struct pull *pull, const char *path, uint64_t flags, int *fd,
                           struct error *err)
{
    AUTO_CLOSE int root = open(json_get_text(pull->settings, "path"), O_PATH | O_CLOEXEC);

    if (root < 0)
        return fail_errno(err, "open the backend's path");
    if ((*fd = open_beneath(root, path, flags, 0)) >= 0)
        return true;
    if (errno != ENOENT && errno != ELOOP && errno != ENOTDIR)
        return fail_errno(err, "open %s", path);
    return instance_reject(pull->instance, CODE_NO_REFERENCE,
                           "the backend has no %s, or a link is on the way to it", path);
}

/* A file is opened by its path alone until it is known not to be a FIFO or a device. A hard link
 * could be to another task's drive. */
static bool open_source(struct pull *pull, int *fd, struct error *err)
{
    bool is_folder = pull->type == &directory_type;
    struct stat st;

    if (!open_reference(pull, pull->ref, is_folder ? O_RDONLY | O_DIRECTORY : O_PATH, fd, err))
        return false;
    if (*fd < 0 || is_folder || (fstat(*fd, &st) == 0 && S_ISREG(st.st_mode) && st.st_nlink == 1))
        return true;
    return instance_reject(pull->instance, CODE_NO_REFERENCE,
                           "%s is not a plain file with one name", pull->ref);
}

static bool stop(struct pull *pull, struct error *err)
{
    AUTO_CLOSE int fd = -1;

    return open_source(pull, &fd, err) &&
           (pull->instance->code || pull_record_producer(pull, false, false, NULL, err));
}

static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    AUTO_JSON json_t *args =
        json_pack("{sO*}", "outputs", json_object_get(pull->settings, "outputs"));
    uint64_t time_ms = (uint64_t)json_get_int(pull->settings, "timeout");
    AUTO_CLOSE int fd = -1;

    if (!open_source(pull, &fd, err))
        return false;
    struct order folder = {"collect", "folder", .folder = &fd, .time_ms = time_ms};
    struct order drive = {"collect", "ext4", .args = args, .reads = FILES({"image", fd}),
                          .time_ms = time_ms};

    return pull->instance->code ||
           ((args || fail_memory(err)) &&
            snapshot_collect(pull->inspector, pull->type == &ext4_type ? &drive : &folder, out,
                             err));
}

/* Stays on one file system, and follows no link. False sets errno. */
static bool remove_tree(int parent, const char *name, int depth, int64_t deadline)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    if (errno != EISDIR)
        return false;
    if (depth == REMOVE_MAX_DEPTH || clock_until(deadline) == 0) {
        errno = depth == REMOVE_MAX_DEPTH ? ELOOP : ETIMEDOUT;
        return false;
    }
    AUTO_CLOSE int fd = open_beneath(parent, name, O_RDONLY | O_DIRECTORY, RESOLVE_NO_XDEV);
    AUTO_FOLDER DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    bool emptied = true;

    if (!listing)
        return false;
    take_fd(&fd);
    for (const struct dirent *entry; emptied && (entry = readdir(listing));)
        emptied = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                  remove_tree(dirfd(listing), entry->d_name, depth + 1, deadline);
    return emptied && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

/* It is renamed first, to a name that no reference can have, so that what is half deleted is never
 * pulled. */
static bool dispose(struct pull *pull, struct error *err)
{
    int64_t deadline = clock_monotonic() + json_get_int(pull->settings, "timeout");
    const char *slash = strrchr(pull->ref, '/');
    char folder[REF_BYTES] = ".", doomed[REF_BYTES];
    AUTO_CLOSE int parent = -1;

    if (slash)
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - pull->ref), pull->ref);
    snprintf(doomed, sizeof doomed, "~%s", pull->job->job);
    if (!open_reference(pull, folder, O_PATH | O_DIRECTORY, &parent, err))
        return false;
    if (parent < 0)
        return true;
    if (renameat(parent, slash ? slash + 1 : pull->ref, parent, doomed) < 0 && errno != ENOENT)
        return fail_errno(err, "remove %s", pull->ref);
    return remove_tree(parent, doomed, 0, deadline) || fail_errno(err, "remove %s", pull->ref);
}

const struct pull_type directory_type = {
    "directory", directory_settings, false, NULL, stop, collect, dispose,
};
const struct pull_type ext4_type = {"ext4", ext4_settings, false, NULL, stop, collect, dispose};
