/* backend.h: where a job's files come from.
 *
 * Every source goes through the same steps: prepare, produce, collect, dispose. What follows
 * depends only on the snapshot, so the verdict is the same whatever delivered it. */
#pragma once

#include "backends/instance.h"
#include "inspection/snapshot.h"
#include "inspection/stage.h"
#include "state/catalog/profile.h"
#include "state/node/gateway.h"

/* Everything is borrowed. */
struct assignment {
    const struct gateway *gateway;
    const char *tenant, *task, *job;
    const struct profile *profile;
    const struct policy *policy;
    const json_t *source;              /* {plan, code, pull}, as it was admitted */
    const struct staging *staging;     /* NULL when the job is being admitted */
    const struct inspector *inspector; /* for its data. It minds `cancel` */
    int cancel;                        /* becomes readable when the work should be given up */
    bool may_wait; /* an outage in `prepare` is ERROR_UNAVAILABLE, and does not reject the job */
};

/* A false result with ERROR_UNAVAILABLE means that the step is worth trying again. */
struct backend {
    /* The outputs are in someone else's sandbox. They outlast a restart of the gateway, so each
     * step can be tried again. */
    bool is_remote;
    /* Optional: readies what the job needs, and starts nothing of it. */
    bool (*prepare)(const struct assignment *job, struct instance *instance, struct error *err);
    /* Runs the job, or stops a remote one. Returns when nothing can write to the outputs. */
    bool (*produce)(const struct assignment *job, struct instance *instance, struct error *err);
    /* After a restart of the gateway, this gets a new instance. */
    bool (*collect)(const struct assignment *job, struct instance *instance, struct snapshot *out,
                    struct error *err);
    /* Returns when Lazaret is done with the job's compute and workspace: its own are gone, and a
     * remote one is gone, left on purpose, or logged as left behind. It may be called again. */
    bool (*dispose)(const struct assignment *job, struct instance *instance, struct error *err);
};

/* The backend for the job's source. One that the profile does not allow is ERROR_INVALID or
 * ERROR_FORBIDDEN, with a text that the agent may read. */
MUST_USE bool backend_for(const struct assignment *job, const struct backend **out,
                          struct error *err);

extern const struct backend executor_backend, no_job_backend;
