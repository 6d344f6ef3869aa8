/* job.h: a job's record. This folder alone writes the table `jobs`: lease.c who works on a job and
 * when, and job.c the rest. Nothing here checks anybody's access, or whether a change is allowed.
 */
#pragma once

#include "common/crypto/random.h"
#include "inspection/verdict.h"
#include "state/store/db.h"
#include "state/store/page.h"

/* The news that a job may be due. A job's id is the news that it is no longer busy. */
#define JOBS_DUE "jobs due"

enum job_state {
    JOB_ADMITTED,
    JOB_RUNNING,
    JOB_INSPECTING,
    JOB_QUARANTINED,
    JOB_HELD,
    JOB_REJECTED,
    JOB_RELEASED,
};
extern const char *const job_state_names[]; /* ends with NULL */

/* A word that is not a state counts as JOB_REJECTED. */
enum job_state job_state_of(const char *name);

/* Whether the job is on its way, with nothing to wait for but the gateway. */
static inline bool job_state_is_busy(enum job_state state)
{
    return state <= JOB_INSPECTING;
}

/* It starts zeroed. All borrows from `row`, and is NULL or zero until the job has come so far, or
 * once retention has erased it. */
struct job {
    const char *id, *tenant, *task;
    int64_t attempt, created_at, cancelled_at;
    enum job_state state;
    const char *code;   /* a fixed word for why it is in this state, which the agent may see */
    const char *reason; /* the same in full, with the job's classification */
    const char *claim;  /* while a runner works on it */
    int64_t retries, faults, pull_tries, cpu_ms, cpu_budget_ms;
    const char *stdout_blob, *stderr_blob, *snapshot_blob, *tables_blob;
    const char *verdict_digest; /* of a finished inspection */

    /* Only from job_load. */
    json_t *source;   /* as it was admitted */
    json_t *producer; /* what made the files, as it really was configured */
    json_t *refusal;  /* why there is nothing fit to inspect */
    json_t *verdict;  /* to show. A decision takes it from job_verdict */

    json_t *row;
};

#define AUTO_JOB AUTO(job_free)
void job_free(struct job *job);

/* An unknown id is ERROR_NOT_FOUND. */
MUST_USE bool job_load(struct db *db, const char *id, struct job *out, struct error *err);
/* The same without the documents, which can be large. */
MUST_USE bool job_peek(struct db *db, const char *id, struct job *out, struct error *err);

/* What a release is decided from. It borrows from the job. */
struct stored_verdict {
    const char *digest;
    enum outcome outcome;
    uint64_t approvals_needed;
    json_t *deliverables;           /* an array, which is not empty in a pass */
    const char *signatures_version; /* or NULL */
};

/* Fails unless the job has a verdict that is whole and still matches its digest. */
MUST_USE bool job_verdict(const struct job *job, struct stored_verdict *out, struct error *err);

/* Adds the job as admitted and due, from its id, tenant, task, attempt, source and cpu_budget_ms.
 */
MUST_USE bool job_insert(struct db *db, const struct job *job, struct error *err);

/* Each writes the members that it names, of the job `values->id`. */
/* state, code and reason. Only job_advance may call this */
MUST_USE bool job_set_state(struct db *db, const struct job *values, struct error *err);
/* producer, refusal, cpu_ms, stdout_blob and stderr_blob */
MUST_USE bool job_set_run(struct db *db, const struct job *values, struct error *err);
/* snapshot_blob and refusal */
MUST_USE bool job_set_collection(struct db *db, const struct job *values, struct error *err);
/* reason and verdict, of an inspection that could not finish */
MUST_USE bool job_set_unfinished(struct db *db, const struct job *values, struct error *err);
/* verdict, verdict_digest and tables_blob */
MUST_USE bool job_set_verdict(struct db *db, const struct job *values, struct error *err);

MUST_USE bool job_set_pull_tries(struct db *db, const char *id, int64_t tries, struct error *err);
MUST_USE bool job_set_cancelled(struct db *db, const char *id, struct error *err);

/* What retention takes from a job's row. Its blobs are the caller's to let go of. */
enum job_part {
    JOB_SNAPSHOT, /* with the checked rows, and the findings and notices, which quote it */
    JOB_LOGS,
    JOB_TABLES,
    JOB_DETAILS, /* its source, verdict and reason */
};
MUST_USE bool job_drop(struct db *db, const char *id, enum job_part part, struct error *err);

/* How many jobs wait for a slot: of every tenant, and of this one. Until the transaction ends, no
 * other can count them. */
MUST_USE bool jobs_count_queued(struct db *db, const char *tenant, uint64_t *all, uint64_t *own,
                                struct error *err);

/* How many of the task's jobs had been released by `until`. */
MUST_USE bool jobs_count_released(struct db *db, const char *task, int64_t until, uint64_t *out,
                                  struct error *err);

/* Calls `visit` for each of the task's jobs after attempt `after`, in order, without documents. */
typedef bool job_visitor(void *context, const struct job *job, struct error *err);
MUST_USE bool jobs_of_task(struct db *db, const char *task, int64_t after, job_visitor *visit,
                           void *context, struct error *err);

/* The undecided jobs of every tenant. */
struct job_census {
    int64_t counts[JOB_HELD + 1];
    int64_t oldest_admitted_at; /* zero if none is */
};

MUST_USE bool jobs_count(struct db *db, struct job_census *out, struct error *err);

/* [{id, created_at, verdict}] of the tenant's jobs under a policy, newest first. The verdict
 * is null for one that was not inspected. A `version` of zero stands for all. */
MUST_USE bool jobs_list_verdicts(struct db *db, const char *tenant, const char *policy,
                                 int64_t version, struct page *page, json_t **out,
                                 struct error *err);

/* [{id, created_at}] of those that were inspected and decided, under any version. */
MUST_USE bool jobs_list_decided(struct db *db, const char *tenant, const char *policy,
                                struct page *page, json_t **out, struct error *err);
