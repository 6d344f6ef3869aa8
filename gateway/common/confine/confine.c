#include "common/confine/confine.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "common/base/io.h"
#include "common/confine/filter.h"
#include "common/confine/keys.h"
#include "common/confine/landlock.h"
#include "common/confine/root.h"

enum { MAX_OPEN_FILES = 256 };

#define NAMESPACE_HELP                                                                             \
    "Lazaret needs user namespaces. Set the sysctls user.max_user_namespaces above 0, "            \
    "kernel.unprivileged_userns_clone=1 and kernel.apparmor_restrict_unprivileged_userns=0 where " \
    "they exist; in a container, allow unshare and mount in its seccomp and AppArmor profiles"

static bool write_proc(const char *path, const char *text, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

    return (fd >= 0 && io_write(fd, slice_text(text), err)) || fail_errno(err, "write %s", path);
}

static bool enter_user_namespace(struct error *err)
{
    char uid_map[32], gid_map[32];

    snprintf(uid_map, sizeof uid_map, "%u %u 1", geteuid(), geteuid());
    snprintf(gid_map, sizeof gid_map, "%u %u 1", getegid(), getegid());
    if (unshare(CLONE_NEWUSER) < 0)
        return fail_errno(err, "make a user namespace");
    return write_proc("/proc/self/setgroups", "deny", err) &&
           write_proc("/proc/self/uid_map", uid_map, err) &&
           write_proc("/proc/self/gid_map", gid_map, err);
}

static bool enter_namespaces(const struct confinement *confinement, bool is_root, struct error *err)
{
    if (!is_root && !enter_user_namespace(err))
        return false;
    if (confinement->grants & GRANT_SUPERVISE)
        return true;
    int network = confinement->grants & GRANT_NETWORK ? 0 : CLONE_NEWNET;

    return unshare(network | CLONE_NEWIPC | CLONE_NEWUTS) == 0 ||
           fail_errno(err, "make the worker's namespaces");
}

bool confine_template(const struct confinement *confinement, struct lockdown *lockdown,
                      struct error *err)
{
    if (lockdown->confinement)
        return true;
    lockdown->is_root = geteuid() == 0;
    if (!encodings_load(confinement->encodings, err))
        return false;
    if (!enter_namespaces(confinement, lockdown->is_root, err))
        return fail_as(err, ERROR_UNAVAILABLE, "%s. " NAMESPACE_HELP, err->text);
    if (!filter_compile(confinement, &lockdown->filter, err))
        return false;
    lockdown->confinement = confinement;
    return true;
}

bool confine_drop_privileges(bool is_root, uint32_t keep, struct error *err)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {{.effective = keep, .permitted = keep}};

    if (is_root && (prctl(PR_SET_KEEPCAPS, 1) < 0 || setgroups(0, NULL) < 0 ||
                    setresgid(CONFINE_NOBODY, CONFINE_NOBODY, CONFINE_NOBODY) < 0 ||
                    setresuid(CONFINE_NOBODY, CONFINE_NOBODY, CONFINE_NOBODY) < 0))
        return fail_errno(err, "become an unprivileged user");
    if (syscall(SYS_capset, &header, sets) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return fail_errno(err, "drop capabilities");
    return true;
}

/* Only ever lowers the limit. */
static bool limit(int resource, uint64_t value, struct error *err)
{
    struct rlimit now;

    if (getrlimit(resource, &now) < 0)
        return fail_errno(err, "read a resource limit");
    now.rlim_cur = now.rlim_max = value < now.rlim_max ? value : now.rlim_max;
    return setrlimit(resource, &now) == 0 || fail_errno(err, "set a resource limit");
}

/* The cap is on top of what the template loaded, such as virus signatures. */
static bool limit_memory(uint64_t bytes, struct error *err)
{
    AUTO_BUFFER struct buffer statm = buffer_new(KIB);
    struct slice rest, field;
    uint64_t data_pages;

    if (!io_read_path("/proc/self/statm", &statm, err))
        return false;
    rest = buffer_slice(&statm);
    for (int i = 0; i < 6; i++)
        slice_split(&rest, ' ', &field);
    if (!slice_to_u64(field, &data_pages))
        return fail(err, "cannot read the size of the template");
    return limit(RLIMIT_DATA, bytes + data_pages * (uint64_t)getpagesize(), err);
}

static bool set_limits(const struct spawn *spawn, struct error *err)
{
    return limit_memory(spawn->memory_bytes, err) && limit(RLIMIT_FSIZE, spawn->file_bytes, err) &&
           limit(RLIMIT_NOFILE, MAX_OPEN_FILES, err);
}

bool confine_tie_to_launcher(struct error *err)
{
    return (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && prctl(PR_SET_DUMPABLE, 0) == 0) ||
           fail_errno(err, "tie the worker to the launcher");
}

bool confine_child(const struct lockdown *lockdown, const struct spawn *spawn, struct error *err)
{
    const struct confinement *confinement = lockdown->confinement;
    int folder = confinement->grants & GRANT_FOLDER ? spawn->folder : -1;
    /* A job may leave its outputs unreadable. Landlock keeps this capability to that folder. */
    uint32_t keep = folder >= 0 ? 1U << CAP_DAC_READ_SEARCH : 0;

    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
        return fail_errno(err, "make the mounts private");
    if (!limit(RLIMIT_CORE, 0, err))
        return false;
    if (confinement->grants & GRANT_SUPERVISE)
        return keys_cover(err) && confine_tie_to_launcher(err);
    if (folder >= 0 && !keys_check_folder(folder, err))
        return false;
    if (confinement->encodings == ENCODINGS_OF_POLICY && spawn->names_encoding &&
        !encodings_load(ENCODINGS_ALL, err))
        return false;
    return set_limits(spawn, err) && root_enter_empty(confinement, spawn->memory_bytes, err) &&
           confine_drop_privileges(lockdown->is_root, keep, err) && confine_tie_to_launcher(err) &&
           landlock_apply(confinement, folder, err) &&
           filter_apply(buffer_slice(&lockdown->filter), err);
}

bool confine_for_program(const char *const *visible, const struct limits *limits, struct error *err)
{
    struct confinement view = {GRANT_SUPERVISE | GRANT_NETWORK | GRANT_TMP, .readable = visible};

    if (unshare(CLONE_NEWIPC | CLONE_NEWUTS) < 0)
        return fail_errno(err, "make the program's namespaces");
    return limit(RLIMIT_FSIZE, limits->worker_file_bytes, err) &&
           root_enter_empty(&view, limits->worker_memory, err) &&
           confine_drop_privileges(geteuid() == 0, 0, err) && confine_tie_to_launcher(err);
}
