#include "common/confine/root.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/confine/mount.h"

/* Any folder that every host has will do: the mount exists in this namespace alone. */
#define NEW_ROOT "/tmp"
#define INERT (MS_NOSUID | MS_NODEV | MS_NOEXEC)
enum { TMP_MAX_FILES = 20000, MAX_BINDS = 64 };

static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/urandom", NULL};

/* With no nsswitch.conf, glibc looks in the hosts file and then asks DNS, and loads no module. */
static const char *const network_files[] = {"/etc/resolv.conf", "/etc/hosts", "/etc/gai.conf",
                                            CONFINE_CA_BUNDLE, NULL};

/* Detached copies of what is to be shown, taken before the new root covers any of it. */
struct binds {
    struct bind_mount {
        const char *path;
        int tree;
    } all[MAX_BINDS];
    size_t count;
};

static void binds_free(struct binds *binds)
{
    while (binds->count)
        close_fd(&binds->all[--binds->count].tree);
}

/* A path that is not there is left out. */
static bool gather(struct binds *binds, const char *const *paths, uint64_t restrictions,
                   struct error *err)
{
    for (; paths && *paths; paths++) {
        if (access(*paths, F_OK) < 0)
            continue;
        if (binds->count == MAX_BINDS)
            return fail(err, "a worker can be shown at most %d paths", MAX_BINDS);
        int tree = mount_detach(*paths);

        binds->all[binds->count++] = (struct bind_mount){*paths, tree};
        if (tree < 0 ||
            !mount_restrict(tree, "", MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | restrictions))
            return fail_errno(err, "show %s to the worker", *paths);
    }
    return true;
}

static bool gather_granted(const struct confinement *confinement, struct binds *binds,
                           struct error *err)
{
    const uint64_t inert = MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC;
    bool runs_programs = confinement->grants & GRANT_SUPERVISE;

    return gather(binds, confinement->readable, runs_programs ? MOUNT_ATTR_NODEV : inert, err) &&
           (!runs_programs || gather(binds, devices, MOUNT_ATTR_NOEXEC, err)) &&
           (!(confinement->grants & GRANT_NETWORK) || gather(binds, network_files, inert, err));
}

/* It shows only this process namespace. A host that masks parts of its own /proc refuses the
 * mount, and most programs do without. */
static void offer_proc(void)
{
    if (mkdir(NEW_ROOT "/proc", 0755) == 0)
        mount("proc", NEW_ROOT "/proc", "proc", INERT | MS_RDONLY, "subset=pid");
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
    AUTO(binds_free) struct binds binds = {0};

    umask(022);
    if (!gather_granted(confinement, &binds, err))
        return false;
    if (mount("tmpfs", NEW_ROOT, "tmpfs", INERT, "mode=755,size=64k") < 0)
        return fail_errno(err, "mount an empty root");
    if (confinement->grants & GRANT_TMP && !mount_tmp(tmp_bytes, err))
        return false;
    for (const struct bind_mount *each = binds.all; each < binds.all + binds.count; each++)
        if (!mount_attach(each->tree, path_format(NEW_ROOT "%s", each->path)))
            return fail_errno(err, "show %s to the worker", each->path);
    if (confinement->grants & GRANT_SUPERVISE)
        offer_proc();
    if (chdir(NEW_ROOT) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 ||
        umount2(".", MNT_DETACH) < 0 || chdir("/") < 0 ||
        mount(NULL, "/", NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | INERT, NULL) < 0)
        return fail_errno(err, "enter the empty root");
    return true;
}
