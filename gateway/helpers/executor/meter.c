#include "helpers/executor/meter.h"

#include <glob.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "helpers/executor/workspace.h"

/* utime, stime, cutime and cstime, counted from the ')' that ends a process's name. */
enum { FIRST_TIME_FIELD = 12, LAST_TIME_FIELD = 15 };

/* Zero for a process that has just gone. */
static uint64_t ticks_of(const char *path)
{
    AUTO_BUFFER struct buffer stat = buffer_new(4 * KIB);
    uint64_t total = 0, ticks;
    struct error ignored;
    struct slice field;

    if (!io_read_path(path, &stat, &ignored))
        return 0;
    struct slice rest = slice_text(strrchr(buffer_text(&stat), ')'));

    for (int i = 0; i <= LAST_TIME_FIELD && slice_split(&rest, ' ', &field); i++)
        if (i >= FIRST_TIME_FIELD && slice_to_u64(field, &ticks))
            total += ticks;
    return total;
}

/* With no cgroup: every other process in this namespace, and those that were waited for. */
static uint64_t sum_processes(void)
{
    AUTO(globfree) glob_t found = {0};
    struct rusage reaped = {0};
    uint64_t ticks = 0;

    glob("/proc/[1-9]*/stat", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strcmp(found.gl_pathv[i], "/proc/1/stat") != 0)
            ticks += ticks_of(found.gl_pathv[i]);
    getrusage(RUSAGE_CHILDREN, &reaped);
    return ticks * SECOND_MS / (uint64_t)sysconf(_SC_CLK_TCK) +
           (uint64_t)((reaped.ru_utime.tv_sec + reaped.ru_stime.tv_sec) * SECOND_MS +
                      (reaped.ru_utime.tv_usec + reaped.ru_stime.tv_usec) / 1000);
}

static bool measure(const struct meter *meter, struct cgroup_usage *out, struct error *err)
{
    if (meter->cgroup->version)
        return cgroup_measure(meter->cgroup, out, err);
    *out = (struct cgroup_usage){.cpu_ms = sum_processes()};
    return true;
}

bool meter_begin(struct meter *meter, struct error *err)
{
    struct cgroup_usage usage;

    if (!measure(meter, &usage, err))
        return false;
    meter->began = clock_monotonic();
    meter->cpu_before_ms = usage.cpu_ms;
    return true;
}

static void check(struct meter *meter, const char *budget, bool ran_out)
{
    if (ran_out && !meter->exceeded)
        meter->exceeded = budget;
}

static void check_amount(struct meter *meter, const char *budget, uint64_t used)
{
    check(meter, budget, used > (uint64_t)json_get_int(meter->budgets, budget));
}

static bool check_folder(struct meter *meter, const char *budget, const char *path,
                         struct error *err)
{
    struct statvfs folder;

    if (statvfs(path, &folder) < 0)
        return fail_errno(err, "measure %s", path);
    check(meter, budget, folder.f_bfree == 0);
    check(meter, "inodes", folder.f_ffree == 0);
    return true;
}

bool meter_read(struct meter *meter, struct error *err)
{
    struct cgroup_usage usage;

    if (!measure(meter, &usage, err))
        return false;
    check(meter, "memory", usage.memory_kills > 0);
    check(meter, "processes", usage.refused_forks > 0);
    if (!meter->began)
        return true;
    if (usage.cpu_ms > meter->cpu_before_ms + meter->cpu_ms)
        meter->cpu_ms = usage.cpu_ms - meter->cpu_before_ms;
    check_amount(meter, "logs", meter->log_bytes);
    check_amount(meter, "wallTime", (uint64_t)(clock_monotonic() - meter->began));
    check_amount(meter, "cpuTime", meter->cpu_ms);
    return check_folder(meter, "outputs", WORKSPACE_OUTPUTS, err) &&
           check_folder(meter, "tmp", WORKSPACE_TMP, err);
}
