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

/* With no nsswitch.conf, glibc looks in the hosts file and then asks DNS, and loads no module. */
static const char *const network_files[] = {"/etc/resolv.conf", "/etc/hosts", "/etc/gai.conf",
                                            CONFINE_CA_BUNDLE, NULL};

static bool make_mount_point(char *path, bool is_folder)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = mkdir(path, 0755) == 0 || errno == EEXIST;

        *slash = '/';
        if (!made)
            return false;
    }
    return (is_folder ? mkdir(path, 0755) : mknod(path, S_IFREG | 0644, 0)) == 0 || errno == EEXIST;
}

static bool show_readonly(const char *path, struct error *err)
{
    struct mount_attr readonly = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID |
                                              MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC};
    char target[PATH_MAX];
    struct stat st;

    if (stat(path, &st) < 0)
        return true;
    snprintf(target, sizeof target, NEW_ROOT "%s", path);
    if (!make_mount_point(target, S_ISDIR(st.st_mode)) ||
        mount(path, target, NULL, MS_BIND | MS_REC, NULL) < 0 ||
        mount_setattr(AT_FDCWD, target, AT_RECURSIVE, &readonly, sizeof readonly) < 0)
        return fail_errno(err, "show %s to the worker", path);
    return true;
}

static bool show_all(const char *const *paths, struct error *err)
{
    for (; paths && *paths; paths++)
        if (!show_readonly(*paths, err))
            return false;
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
    if (!show_all(confinement->readable, err) ||
        (confinement->grants & GRANT_NETWORK && !show_all(network_files, err)))
        return false;
    if (confinement->grants & GRANT_TMP && !mount_tmp(tmp_bytes, err))
        return false;
    if (chdir(NEW_ROOT) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
        umount2(".", MNT_DETACH) < 0 || chdir("/") < 0 ||
        mount(NULL, "/", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | INERT, NULL) < 0)
        return fail_errno(err, "enter the empty root");
    return true;
}
