/* Finding where this process may make groups. */
#include <stdio.h>
#include <sys/stat.h>

#include "common/cgroup/cgroup.h"
#include "common/cgroup/files.h"

/* In version 2, a group that hands controllers down can hold no process, so ours move here. */
#define SERVICE_GROUP "lazaret-service"

static const char *const v1_names[] = {"cpu", "cpuacct", "memory", "pids"};

static bool has_word(struct slice list, uint8_t separator, const char *word)
{
    struct slice item;

    for (bool more = true; more;) {
        more = slice_split(&list, separator, &item);
        if (slice_is(slice_trim(item), word))
            return true;
    }
    return false;
}

static struct slice field(struct slice line, unsigned index)
{
    struct slice item;

    do
        slice_split(&line, ' ', &item);
    while (index--);
    return item;
}

/* The two files of /proc/self that say where we are. Version 2 is the controller "". */
struct whereabouts {
    struct slice memberships, mounts;
};

static bool own_path(struct slice memberships, const char *controller, struct slice *out)
{
    struct slice id, names;

    while (slice_split(&memberships, '\n', out))
        if (slice_split(out, ':', &id) && slice_split(out, ':', &names) &&
            has_word(names, ',', controller))
            return true;
    return false;
}

static bool locate(const struct whereabouts *self, const char *controller, char *folder)
{
    struct slice mounts = self->mounts, line, path;

    if (!own_path(self->memberships, controller, &path))
        return false;
    while (slice_split(&mounts, '\n', &line)) {
        struct slice tail = slice_skip(line, slice_find(line, SLICE(" - "))), root = field(line, 3);
        bool matches = controller[0] ? slice_is(field(tail, 2), "cgroup") &&
                                           has_word(field(tail, 4), ',', controller)
                                     : slice_is(field(tail, 2), "cgroup2");

        if (matches && (slice_is(root, "/") || slice_strip_prefix(&path, root)))
            return snprintf(folder, CGROUP_PATH_BYTES, "%.*s%.*s", SLICE_ARGS(field(line, 4)),
                            SLICE_ARGS(path)) < CGROUP_PATH_BYTES / 2;
    }
    return false;
}

static bool lists_controllers(const char *folder, const char *name)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    struct error ignored;

    return control_read(folder, name, &text, &ignored) &&
           has_word(buffer_slice(&text), ' ', "cpu") &&
           has_word(buffer_slice(&text), ' ', "memory") &&
           has_word(buffer_slice(&text), ' ', "pids");
}

static bool is_ours(uint64_t pid)
{
    while (pid > 1 && pid != (uint64_t)getpid()) {
        AUTO_BUFFER struct buffer status = buffer_new(64 * KIB);
        struct slice rest, parent;
        struct error ignored;
        char folder[32];

        snprintf(folder, sizeof folder, "/proc/%u", (unsigned)pid);
        if (!control_read(folder, "status", &status, &ignored))
            return false;
        rest = buffer_slice(&status);
        rest = slice_skip(slice_skip(rest, slice_find(rest, SLICE("\nPPid:"))), strlen("\nPPid:"));
        if (!slice_split(&rest, '\n', &parent) || !slice_to_u64(slice_trim(parent), &pid))
            return false;
    }
    return pid == (uint64_t)getpid();
}

/* Moves nobody unless everybody in the group is this process or its descendant. */
static bool vacate(const char *folder, struct error *err)
{
    AUTO_BUFFER struct buffer members = buffer_new(MIB);
    char leaf[CGROUP_PATH_BYTES + sizeof SERVICE_GROUP];
    struct slice rest, line;
    uint64_t pid;

    if (!control_read(folder, "cgroup.procs", &members, err))
        return false;
    for (rest = buffer_slice(&members); slice_split(&rest, '\n', &line);)
        if (!slice_to_u64(line, &pid) || !is_ours(pid))
            return fail(err, "other programs share the cgroup %s", folder);
    snprintf(leaf, sizeof leaf, "%s/" SERVICE_GROUP, folder);
    if (mkdir(leaf, 0755) < 0 && errno != EEXIST)
        return fail_errno(err, "make %s", leaf);
    for (rest = buffer_slice(&members); slice_split(&rest, '\n', &line);)
        if (!control_write(leaf, "cgroup.procs", err, "%.*s", SLICE_ARGS(line)) && errno != ESRCH)
            return false;
    return true;
}

static bool adopt_v2(struct cgroup *home, struct error *err)
{
    const char *folder = home->folders[0];
    bool is_root = !control_allows(folder, "cgroup.type", F_OK); /* which may hold processes */

    if (!control_allows(folder, ".", W_OK) || !control_allows(folder, "cgroup.procs", W_OK))
        return fail(err, "the cgroup %s is not delegated to this user", folder);
    if (!lists_controllers(folder, "cgroup.subtree_control") &&
        ((!is_root && !vacate(folder, err)) ||
         !control_write(folder, "cgroup.subtree_control", err, "+cpu +memory +pids")))
        return false;
    for (size_t i = 1; i < CGROUP_CONTROLLERS; i++)
        memcpy(home->folders[i], folder, CGROUP_PATH_BYTES);
    home->version = 2;
    return true;
}

static bool adopt_v1(const struct whereabouts *self, struct cgroup *home, struct error *err)
{
    for (size_t i = 0; i < CGROUP_CONTROLLERS; i++) {
        if (!locate(self, v1_names[i], home->folders[i]))
            return fail(err, "this process's cgroup lacks the cpu, memory or pids controller");
        if (!control_allows(home->folders[i], ".", W_OK))
            return fail(err, "the cgroup %s is not delegated to this user", home->folders[i]);
    }
    if (!control_allows(home->folders[CGROUP_CPU], "cpu.cfs_quota_us", F_OK))
        return fail(err, "the kernel was built without CONFIG_CFS_BANDWIDTH");
    home->version = 1;
    return true;
}

bool cgroup_find_home(struct cgroup *out, struct error *err)
{
    AUTO_BUFFER struct buffer memberships = buffer_new(64 * KIB);
    AUTO_BUFFER struct buffer mounts = buffer_new(64 * MIB);
    char *unified = out->folders[0];

    *out = (struct cgroup){0};
    if (!control_read("/proc/self", "cgroup", &memberships, err) ||
        !control_read("/proc/self", "mountinfo", &mounts, err))
        return false;
    struct whereabouts self = {buffer_slice(&memberships), buffer_slice(&mounts)};

    if (!locate(&self, "", unified))
        return adopt_v1(&self, out, err);
    if (slice_ends_with(slice_text(unified), SLICE("/" SERVICE_GROUP)))
        *strrchr(unified, '/') = '\0';
    return lists_controllers(unified, "cgroup.controllers") ? adopt_v2(out, err)
                                                            : adopt_v1(&self, out, err);
}
