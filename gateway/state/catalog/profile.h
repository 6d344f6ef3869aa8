/* profile.h: an operator's choice of where a job's files may come from, with what budgets, and
 * under which policy. docs/operators/profiles.md has the keys. */
#pragma once

#include "common/policy/classification.h"
#include "common/policy/node.h"

#define STANDARD_PROFILE "standard" /* for an order that names only a policy */

/* In the order of the words for `executor.cgroups`. */
enum cgroup_use { CGROUPS_PREFERRED, CGROUPS_REQUIRED, CGROUPS_NEVER };

struct profile {
    const char *name;
    uint64_t version;
    const char *policy;      /* by name, in the task's tenant; NULL admits any of them */
    uint64_t policy_version; /* zero for the newest when a task is made */
    enum classification classification;
    enum classification agent_clearance;
    const char *const *tenants;  /* who may use it; NULL for all */
    const char *const *backends; /* that a job may pull from; never NULL */
    uint64_t attempts, rehearsals, clock_ms, task_lifetime_ms;
    uint64_t questions;    /* each release but the last brings the task's budgets anew */
    uint64_t cpu_total_ms; /* of all a task's jobs; by default, attempts times cpu_ms */
    json_t *broker;        /* that section as it was written, or NULL */

    const char *runtime;     /* NULL if no code runs under this profile */
    const char *environment; /* its name in the catalog; NULL for the system's Python */
    enum cgroup_use cgroups;

    /* Of one job. */
    uint64_t cpus, cpu_ms, wall_ms, memory_bytes, processes, outputs_bytes, tmp_bytes, inodes;
    uint64_t log_bytes; /* stdout and stderr together */

    json_t *document; /* owned; the text above borrows from it */
    struct arena arena;
};

#define AUTO_PROFILE AUTO(profile_free)
void profile_free(struct profile *profile);

/* `*out` must start zeroed, and needs profile_free whatever the result. */
MUST_USE bool profile_read(const struct document *document, struct profile *out, struct error *err);

/* One job's budgets, in bytes and milliseconds. `key` must be the document's word for one. */
json_t *profile_budgets(const struct profile *profile);
uint64_t *profile_budget(struct profile *profile, const char *key);
enum unit profile_budget_unit(const char *key);

/* NAME@VERSION, or NAME alone, which gives version zero. */
struct reference {
    char name[NAME_MAX_BYTES + 1];
    uint64_t version;
};

MUST_USE bool reference_parse(const char *text, struct reference *out);
