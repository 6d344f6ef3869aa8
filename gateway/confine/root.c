#include "confine/root.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Any folder that every host has will do: the mount exists in this namespace alone. */
#define NEW_ROOT "/tmp"
#define INERT (MS_NOSUID | MS_NODEV | MS_NOEXEC)
enum { TMP_MAX_FILES = 20000 };

static bool make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/');; slash = strchr(slash + 1, '/')) {
        if (slash)
            *slash = '\0';
        bool made = mkdir(path, 0755) == 0 || errno == EEXIST;

        if (slash)
            *slash = '/';
        if (!made || !slash)
            return made;
    }
}

static bool show_readonly(const char *folder, struct error *err)
{
    struct mount_attr readonly = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID |
                                              MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC};
    char target[PATH_MAX];

    if (access(folder, F_OK) < 0)
        return true;
    snprintf(target, sizeof target, NEW_ROOT "%s", folder);
    if (!make_folders(target) || mount(folder, target, NULL, MS_BIND | MS_REC, NULL) < 0 ||
        mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &readonly, sizeof readonly) < 0)
        return fail_errno(err, "show %s to the worker", folder);
    return true;
}

static bool mount_tmp(uint64_t bytes, struct error *err)
{
    char options[96];

    snprintf(options, sizeof options, "mode=1777,size=%" PRIu64 ",nr_inodes=%d", bytes,
             TMP_MAX_FILES);
    if (mkdir(NEW_ROOT "/tmp", 0755) < 0 ||
        mount("tmpfs", NEW_ROOT "/tmp", "tmpfs", INERT, options) < 0)
        return fail_errno(err, "mount the worker's /tmp");
    return true;
}

bool root_enter_empty(const struct confinement *confinement, uint64_t tmp_bytes, struct error *err)
{
    umask(022);
    if (mount("tmpfs", NEW_ROOT, "tmpfs", INERT, "mode=755,size=64k") < 0)
        return fail_errno(err, "mount an empty root");
    for (const char *const *folder = confinement->readable; folder && *folder; folder++)
        if (!show_readonly(*folder, err))
            return false;
    if (confinement->grants & GRANT_TMP && !mount_tmp(tmp_bytes, err))
        return false;
    if (chdir(NEW_ROOT) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
        umount2(".", MNT_DETACH) < 0 || chdir("/") < 0 ||
        mount(NULL, "/", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | INERT, NULL) < 0)
        return fail_errno(err, "enter the empty root");
    return true;
}
