/* sandbox.h: what this host would run a job with, as it is at this moment: a runtime, a way to
 * enforce budgets, and an environment. sandbox/run.h runs code in it. */
#pragma once

#include "backends/sandbox/settings.h"
#include "common/cgroup/cgroup.h"
#include "state/catalog/profile.h"
#include "state/node/gateway.h"

/* It starts zeroed, and needs sandbox_close whatever happens. Threads may share an open one. */
struct sandbox {
    const struct gateway *gateway; /* with no state folder, nothing is cached */
    struct executor_settings settings;
    const char *runtime, *program;
    /* {runtime_version, runtime_digest, executor_digest, system}; see executor/survey.py. */
    json_t *survey;
    struct cgroup home; /* of version zero where rlimits do the work */
    /* {name, digest, python, python_version, parts}, which environments/catalog.h supplies. */
    json_t *environment;
};

#define AUTO_SANDBOX AUTO(sandbox_close)
void sandbox_close(struct sandbox *sandbox);

/* A runtime that is missing is an error, and so are cgroups that are required and not to be had. */
MUST_USE bool sandbox_open(const struct gateway *gateway, const char *runtime,
                           enum cgroup_use cgroups, struct sandbox *out, struct error *err);

/* {budget: what enforces it}. */
json_t *sandbox_enforcement(const struct sandbox *sandbox);

bool sandbox_is_gvisor(const struct sandbox *sandbox);

/* Names the cgroups of one state folder, so that services on one host leave each other's alone. */
struct cgroup_owner {
    char text[13];
};

struct cgroup_owner sandbox_owner(const struct gateway *gateway);

/* For a service that is starting: checks the settings, and removes what a crash left. */
MUST_USE bool sandbox_recover(const struct gateway *gateway, struct error *err);

#define CGROUP_ADVICE                                                                              \
    "Run Lazaret as a systemd service with Delegate=yes, or under `systemd-run --user --scope -p " \
    "Delegate=yes`"
