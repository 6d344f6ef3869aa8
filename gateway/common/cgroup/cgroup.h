/* cgroup.h: a control group for each job, beneath the gateway's own, in version 2 or version 1.
 *
 * The gateway makes and removes a job's group. The executor joins the job to it and reads its
 * counters. The job never sees it. */
#pragma once

#include "common/base/json.h"

enum controller { CGROUP_CPU, CGROUP_CPU_USAGE, CGROUP_MEMORY, CGROUP_PIDS, CGROUP_CONTROLLERS };
enum { CGROUP_PATH_BYTES = 1024 };

struct cgroup {
    unsigned version;                                    /* zero if there is no group */
    char folders[CGROUP_CONTROLLERS][CGROUP_PATH_BYTES]; /* some, or all, may be the same */
};

/* The group under which this process may make others. The error says why there is none. */
MUST_USE bool cgroup_find_home(struct cgroup *out, struct error *err);

struct cgroup_limits {
    uint64_t cpus, memory_bytes, tasks;
};

/* `owner` is a word for the installation. `*out` needs cgroup_remove whatever the result. */
MUST_USE bool cgroup_create(const struct cgroup *home, const char *owner,
                            const struct cgroup_limits *limits, struct cgroup *out,
                            struct error *err);
void cgroup_remove(struct cgroup *group);

/* Removes the groups of `owner` whose maker has died. Call it before making any. Success shows that
 * none of their processes is left. */
MUST_USE bool cgroup_sweep(const struct cgroup *home, const char *owner, struct error *err);

/* Moves the calling process, which must have one thread. */
MUST_USE bool cgroup_join(const struct cgroup *group, struct error *err);

struct cgroup_usage {
    uint64_t cpu_ms, memory_kills, refused_forks;
};

MUST_USE bool cgroup_measure(const struct cgroup *group, struct cgroup_usage *out,
                             struct error *err);

json_t *cgroup_to_json(const struct cgroup *group);
struct cgroup cgroup_from_json(const json_t *object);
