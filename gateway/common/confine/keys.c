#include "common/confine/keys.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "common/confine/mount.h"
#include "common/wire/spawn.h"

#define CGROUPS "/sys/fs/cgroup"

/* `*out` is NULL if the launcher's gateway has no keys. */
static bool find_keys(char **out, struct error *err)
{
    const char *keys = getenv(KEYS_VARIABLE);

    return !keys || !keys[0] || (*out = realpath(keys, NULL)) || errno == ENOENT ||
           fail_errno(err, "find the signing keys");
}

static bool is_at(const struct stat *file, const char *path)
{
    struct stat other;

    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool keys_check_folder(int folder, struct error *err)
{
    AUTO_FREE char *path = NULL;
    struct stat given;

    if (!find_keys(&path, err))
        return false;
    if (fstat(folder, &given) < 0 || !S_ISDIR(given.st_mode) || fcntl(folder, F_GETFL) & O_PATH)
        return fail(err, "it was handed no open folder");
    /* The keys' folder, and then each one above it. */
    for (const char *at = path; at; at = strcmp(at, "/") == 0 ? NULL : dirname(path))
        if (is_at(&given, at))
            return fail(err, "it was handed a folder that holds the signing keys");
    return true;
}

/* A job joins its cgroup through the host's files, so those stay as they are. */
static bool freeze_host(struct error *err)
{
    AUTO_CLOSE int cgroups = mount_detach(CGROUPS);

    return (mount_restrict(AT_FDCWD, "/", MOUNT_ATTR_RDONLY) &&
            (cgroups < 0 || mount_attach(cgroups, path_format(CGROUPS)))) ||
           fail_errno(err, "make the host's files read-only");
}

bool keys_cover(struct error *err)
{
    AUTO_FREE char *path = NULL;

    if (!find_keys(&path, err))
        return false;
    if (path && mount("tmpfs", path, "tmpfs", MS_RDONLY, "mode=0,size=4k") < 0)
        return fail_errno(err, "cover the signing keys");
    return freeze_host(err);
}
