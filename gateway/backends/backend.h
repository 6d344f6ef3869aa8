/* backend.h: where a job's files come from.
 *
 * Every source goes through the same three steps: produce, collect, dispose. What follows depends
 * only on the snapshot, so the verdict is the same whatever delivered it. */
#pragma once

#include "inspection/snapshot.h"
#include "inspection/stage.h"
#include "state/catalog/profile.h"
#include "state/node/gateway.h"

/* The fixed codes that say why a job is where it is. They are all that an agent learns, so none
 * may depend on more than the kind of fault. docs/api.md lists them. */
#define CODE_JOB_FAILED "job_failed"
#define CODE_DEADLINE "deadline_exceeded"
#define CODE_RUNTIME_UNAVAILABLE "runtime_unavailable"
#define CODE_INTERRUPTED "interrupted"
#define CODE_CHECKS_FAILED "checks_failed"
#define CODE_INSPECTION_UNFINISHED "inspection_unfinished"
#define CODE_APPROVAL_NEEDED "approval_needed"
#define CODE_INTERNAL "internal_error"

/* Everything is borrowed. */
struct assignment {
    const struct gateway *gateway;
    const char *tenant, *task, *job;
    const struct profile *profile;
    const struct policy *policy;
    const json_t *source;          /* {plan, code, pull}, as it was admitted */
    const struct staging *staging; /* NULL when the job is being admitted */
    int cancel;                    /* becomes readable when the work should be given up */

    /* For the executor, which readies its sandbox first. Until it has called `record_start`, an
     * outage costs the job nothing: with `may_wait`, it is ERROR_UNAVAILABLE. NULL in a rehearsal.
     */
    bool (*record_start)(void *work, struct error *err);
    void *work;
    bool may_wait;
};

/* What a backend knows of one job. Start from instance_new. */
struct instance {
    const char *code; /* a CODE_ word once the job is to be rejected uninspected; else NULL */
    char reason[sizeof((struct error *)0)->text];
    json_t *producer; /* what made the files, as it really was configured */
    bool is_early;    /* with a failed `produce`: the outputs are not yet complete */
    uint64_t cpu_ms;
    int outputs, stdout_file, stderr_file; /* each -1 if there is none */
};

struct instance instance_new(void);
void instance_free(struct instance *instance);
/* Is true, for `return instance_reject(...)`: a rejected job is not an error. */
PRINTF(3, 4)
bool instance_reject(struct instance *instance, const char *code, const char *format, ...);

/* A false result with ERROR_UNAVAILABLE means that the step is worth trying again. */
struct backend {
    /* The outputs are in someone else's sandbox. They outlast a restart of the gateway, so each
     * step can be tried again. */
    bool is_remote;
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
