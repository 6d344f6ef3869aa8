#include "common/cgroup/cgroup.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "common/cgroup/files.h"

/* A group is named lazaret-OWNER-PID-RANDOM, with the pid of the gateway that made it. */
#define NAME_START "%s/lazaret-%s-"

enum { PERIOD_US = 100000, REMOVE_TRIES = 200, REMOVE_PAUSE_US = 10000 };

static bool limit_v2(const char *folder, const struct cgroup_limits *limits, struct error *err)
{
    return control_write(folder, "cpu.max", err, "%" PRIu64 " %d", limits->cpus * PERIOD_US,
                         PERIOD_US) &&
           control_write(folder, "memory.max", err, "%" PRIu64, limits->memory_bytes) &&
           (control_write(folder, "memory.swap.max", err, "0") || errno == ENOENT);
}

/* Version 1 refuses a quota above an ancestor's, which is then the tighter limit anyway. */
static bool limit_v1(const struct cgroup *group, const struct cgroup_limits *limits,
                     struct error *err)
{
    const char *cpu = group->folders[CGROUP_CPU], *memory = group->folders[CGROUP_MEMORY];
    uint64_t bytes = limits->memory_bytes;

    return control_write(cpu, "cpu.cfs_period_us", err, "%d", PERIOD_US) &&
           (control_write(cpu, "cpu.cfs_quota_us", err, "%" PRIu64, limits->cpus * PERIOD_US) ||
            errno == EINVAL) &&
           control_write(memory, "memory.limit_in_bytes", err, "%" PRIu64, bytes) &&
           control_write(memory, "memory.swappiness", err, "0") &&
           (control_write(memory, "memory.memsw.limit_in_bytes", err, "%" PRIu64, bytes) ||
            errno == ENOENT);
}

bool cgroup_create(const struct cgroup *home, const char *owner, const struct cgroup_limits *limits,
                   struct cgroup *out, struct error *err)
{
    uint64_t unique;

    *out = (struct cgroup){.version = home->version};
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return fail_errno(err, "getrandom");
    for (size_t i = 0; i < CGROUP_CONTROLLERS; i++) {
        if (snprintf(out->folders[i], CGROUP_PATH_BYTES, NAME_START "%d-%016" PRIx64,
                     home->folders[i], owner, getpid(), unique) >= CGROUP_PATH_BYTES)
            return fail(err, "the path of the job's cgroup is too long");
        if (mkdir(out->folders[i], 0755) < 0 && errno != EEXIST)
            return fail_errno(err, "make the cgroup %s", out->folders[i]);
    }
    return (out->version == 2 ? limit_v2(out->folders[0], limits, err)
                              : limit_v1(out, limits, err)) &&
           control_write(out->folders[CGROUP_PIDS], "pids.max", err, "%" PRIu64, limits->tasks);
}

/* The kernel refuses while a process is in it, and a killed one stays for a moment. */
static bool remove_folder(const char *folder)
{
    for (int i = 0; i < REMOVE_TRIES && rmdir(folder) < 0 && errno == EBUSY; i++)
        usleep(REMOVE_PAUSE_US);
    return access(folder, F_OK) < 0;
}

void cgroup_remove(struct cgroup *group)
{
    for (size_t i = 0; group->version && i < CGROUP_CONTROLLERS; i++)
        remove_folder(group->folders[i]);
    group->version = 0;
}

/* In a container, a restarted gateway has the pid that the last one had. */
static bool maker_is_gone(struct slice pid_onwards)
{
    struct slice digits;
    uint64_t pid;

    return slice_split(&pid_onwards, '-', &digits) && slice_to_u64(digits, &pid) &&
           ((pid_t)pid == getpid() || (kill((pid_t)pid, 0) < 0 && errno == ESRCH));
}

bool cgroup_sweep(const struct cgroup *home, const char *owner, struct error *err)
{
    for (size_t i = 0; home->version && i < CGROUP_CONTROLLERS; i++) {
        char pattern[2 * CGROUP_PATH_BYTES];
        int length = snprintf(pattern, sizeof pattern, NAME_START "*", home->folders[i], owner);
        AUTO(globfree) glob_t found = {0};

        glob(pattern, GLOB_NOESCAPE, NULL, &found); /* systemd's names hold backslashes */
        for (size_t j = 0; j < found.gl_pathc; j++)
            if (maker_is_gone(slice_skip(slice_text(found.gl_pathv[j]), (size_t)length - 1)) &&
                !remove_folder(found.gl_pathv[j]))
                return fail_as(err, ERROR_UNAVAILABLE,
                               "a job from before the restart may still be running in %s. End its "
                               "processes, and start again",
                               found.gl_pathv[j]);
    }
    return true;
}

/* `tasks` moves one thread, which spares version 1 a lock that stalls the whole machine. */
bool cgroup_join(const struct cgroup *group, struct error *err)
{
    if (group->version == 2)
        return control_write(group->folders[0], "cgroup.procs", err, "0");
    for (size_t i = 0; group->version && i < CGROUP_CONTROLLERS; i++)
        if (!control_write(group->folders[i], "tasks", err, "0"))
            return false;
    return true;
}

/* The number on the line that starts with `label`. */
static bool read_counter(const char *folder, const char *name, const char *label, uint64_t *out,
                         struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(64 * KIB);
    struct slice line;

    if (!control_read(folder, name, &text, err))
        return false;
    for (struct slice rest = buffer_slice(&text); slice_split(&rest, '\n', &line);)
        if (slice_strip_prefix(&line, slice_text(label)) && slice_to_u64(line, out))
            return true;
    return fail(err, "%s/%s lacks a counter", folder, name);
}

bool cgroup_measure(const struct cgroup *group, struct cgroup_usage *out, struct error *err)
{
    bool is_v2 = group->version == 2;
    uint64_t cpu;

    if (!read_counter(group->folders[CGROUP_CPU_USAGE], is_v2 ? "cpu.stat" : "cpuacct.usage",
                      is_v2 ? "usage_usec " : "", &cpu, err))
        return false;
    out->cpu_ms = cpu / (is_v2 ? 1000 : 1000000);
    return read_counter(group->folders[CGROUP_MEMORY],
                        is_v2 ? "memory.events" : "memory.oom_control", "oom_kill ",
                        &out->memory_kills, err) &&
           read_counter(group->folders[CGROUP_PIDS], "pids.events", "max ", &out->refused_forks,
                        err);
}

json_t *cgroup_to_json(const struct cgroup *group)
{
    return json_pack("{si s[ssss]}", "version", (int)group->version, "folders", group->folders[0],
                     group->folders[1], group->folders[2], group->folders[3]);
}

struct cgroup cgroup_from_json(const json_t *object)
{
    struct cgroup group = {.version = (unsigned)json_get_int(object, "version")};
    const json_t *folders = json_object_get(object, "folders");

    for (size_t i = 0; group.version && i < CGROUP_CONTROLLERS; i++)
        snprintf(group.folders[i], CGROUP_PATH_BYTES, "%s",
                 json_string_value(json_array_get(folders, i)));
    return group;
}
