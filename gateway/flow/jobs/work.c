#include "flow/jobs/work.h"

#include "backends/observed.h"
#include "common/base/io.h"
#include "flow/access.h"
#include "flow/jobs/settle.h"
#include "flow/jobs/source.h"
#include "flow/jobs/tries.h"
#include "inspection/differencing.h"
#include "state/store/blob.h"

/* How often a job is put off for an outage before it is rejected: some minutes in all. */
enum { START_MAX_TRIES = 30 };

void work_free(struct work *work)
{
    snapshot_free(&work->snapshot);
    staging_free(&work->staging);
    task_free(&work->task);
    job_free(&work->claimed);
}

static void restore_instance(const struct job *job, struct instance *instance)
{
    const json_t *refusal = job->refusal;

    if (!instance->producer && json_is_object(job->producer))
        instance->producer = json_incref(job->producer);
    if (json_get_text(refusal, "code"))
        instance_reject(instance, json_get_text(refusal, "code"), "%s",
                        json_get_text(refusal, "reason"));
}

static bool load(struct work *work, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct task *task = &work->task;

    if (!db_connect(work->gateway->store, &db, err) ||
        !job_load(db, work->job.text, &work->claimed, err))
        return false;
    work->state = work->claimed.state;
    if (!task_load(db, work->claimed.task, task, err) ||
        !source_apply(work->claimed.source, task, err))
        return false;
    if (work->claimed.cpu_budget_ms)
        task->profile.cpu_ms = (uint64_t)work->claimed.cpu_budget_ms;
    work->assignment = (struct assignment){
        work->gateway,
        task->tenant,
        task->id,
        work->job.text,
        &task->profile,
        &task->policy,
        work->claimed.source,
        &work->staging,
        &work->inspector,
        .cancel = work->assignment.cancel,
    };
    restore_instance(&work->claimed, &work->instance);
    return backend_for(&work->assignment, &work->backend, err) &&
           task_open_staging(work->gateway->store, task, work->state == JOB_ADMITTED,
                             &work->staging, err) &&
           stage_pseudonyms(&work->inspector, &task->policy, false, &work->staging, err);
}

static void time_stage(const struct work *work, enum job_stage stage, int64_t began)
{
    metrics_time_stage(&work->gateway->metrics, stage, clock_monotonic() - began);
}

static bool record_start(struct work *work, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    metrics_time_stage(&work->gateway->metrics, STAGE_QUEUE,
                       clock_now() - work->claimed.created_at);
    return work_begin(work, &db, err) &&
           job_advance(db, work->job.text, &(struct job_change){.event = EVENT_STARTED}, err) &&
           db_commit(db, err);
}

/* Until the start is on record, an outage costs the job nothing. */
static bool start(struct work *work, struct error *err)
{
    const struct backend *backend = work->backend;

    work->assignment.may_wait = work->claimed.retries < START_MAX_TRIES;
    return (!backend->prepare || backend->prepare(&work->assignment, &work->instance, err)) &&
           record_start(work, err);
}

/* An empty log is not worth a blob. */
static bool keep_log(struct store *store, int fd, struct blob *out, struct error *err)
{
    uint64_t size = 0;

    return (fd < 0 || io_size(fd, &size, err)) && (size == 0 || blob_put_file(store, fd, out, err));
}

static json_t *describe_refusal(const struct instance *instance)
{
    return json_pack("{ss* so}", "code", instance->code, "reason",
                     json_visible(slice_text(instance->reason), sizeof instance->reason));
}

static bool record_stop(struct work *work, struct error *err)
{
    const struct instance *instance = &work->instance;
    AUTO_JSON json_t *details = json_pack("{sO*}", "producer", instance->producer);
    AUTO_JSON json_t *refusal = describe_refusal(instance);
    AUTO_BLOB struct blob out = {0};
    AUTO_BLOB struct blob errors = {0};
    AUTO_DB struct db *db = NULL;

    if (!refusal)
        return fail_memory(err);
    if (!keep_log(work->gateway->store, instance->stdout_file, &out, err) ||
        !keep_log(work->gateway->store, instance->stderr_file, &errors, err))
        return false;
    struct job values = {
        work->job.text,
        .producer = instance->producer,
        .refusal = instance->code ? refusal : NULL,
        .cpu_ms = (int64_t)instance->cpu_ms,
        .stdout_blob = out.size ? out.name.text : NULL,
        .stderr_blob = errors.size ? errors.name.text : NULL,
    };

    return work_begin(work, &db, err) && (!out.size || blob_record(db, &out, err)) &&
           (!errors.size || blob_record(db, &errors, err)) && job_set_run(db, &values, err) &&
           job_advance(db, work->job.text, &(struct job_change){EVENT_STOPPED, .details = details},
                       err) &&
           db_commit(db, err);
}

/* A run cannot be repeated, so its end is worth waiting to record. */
static bool insist_on_stop(struct work *work, struct error *err)
{
    while (!record_stop(work, err))
        if (!work_sits_out(work, err))
            return false;
    return true;
}

/* Code that was cut off is not run again. Stopping someone else's sandbox can be. */
static bool produce(struct work *work, struct error *err)
{
    int64_t began = clock_monotonic();

    if (work->state == JOB_RUNNING && !work->backend->is_remote)
        return instance_reject(&work->instance, CODE_INTERRUPTED,
                               "the gateway stopped while it ran");
    if (work->state > JOB_RUNNING)
        return true;
    if (work->state == JOB_ADMITTED && !start(work, err))
        return false;
    if (!work->backend->produce(&work->assignment, &work->instance, err))
        return false;
    time_stage(work, STAGE_RUN, began);
    return insist_on_stop(work, err);
}

static bool record_snapshot(struct work *work, struct error *err)
{
    AUTO_BLOB struct blob blob = {0};
    AUTO_DB struct db *db = NULL;

    return blob_put_file(work->gateway->store, work->snapshot.pack, &blob, err) &&
           work_begin(work, &db, err) && blob_record(db, &blob, err) &&
           job_set_collection(db, &(struct job){work->job.text, .snapshot_blob = blob.name.text},
                              err) &&
           db_commit(db, err);
}

/* The source is about to be disposed of, and a later try could not find the fault again. */
static bool record_refusal(struct work *work, struct error *err)
{
    AUTO_JSON json_t *refusal =
        work->instance.code
            ? describe_refusal(&work->instance)
            : json_pack("{so}", "collection", reply_encode(&work->snapshot.collection));
    AUTO_DB struct db *db = NULL;

    return (refusal || fail_memory(err)) && work_begin(work, &db, err) &&
           job_set_collection(db, &(struct job){work->job.text, .refusal = refusal}, err) &&
           db_commit(db, err);
}

static bool collect(struct work *work, struct error *err)
{
    if (!produce(work, err))
        return false;
    if (work->instance.code)
        return true;
    int64_t began = clock_monotonic();

    if (!work->backend->collect(&work->assignment, &work->instance, &work->snapshot, err))
        return false;
    time_stage(work, STAGE_COLLECT, began);
    return work->snapshot.is_frozen ? record_snapshot(work, err) : record_refusal(work, err);
}

/* Sets `*is_put_off` after a fault that may pass. */
static bool try_pull(struct work *work, bool *is_put_off, struct error *err)
{
    struct error cause;

    if (!try_begin(work, err))
        return false;
    if (work->instance.code || collect(work, &cause))
        return true;
    work->instance.code = NULL; /* a refusal counts only once it is recorded */
    if (!try_end(work, &cause, err))
        return false;
    *is_put_off = !work->instance.code;
    return true;
}

/* Ends with a snapshot, which may be a refused one, or with a rejected instance. */
static bool obtain(struct work *work, bool *is_put_off, struct error *err)
{
    json_t *findings = json_object_get(work->claimed.refusal, "collection");
    const char *stored = work->claimed.snapshot_blob;
    AUTO_CLOSE int pack = -1;

    if (work->instance.code)
        return true;
    if (findings)
        return reply_decode(findings, NAMES(CHECK_SNAPSHOT), &work->snapshot.collection, err);
    if (stored)
        return blob_open(work->gateway->store, stored, &pack, err) &&
               snapshot_of_pack(&work->inspector, pack, &work->snapshot, err);
    return work->backend->is_remote ? try_pull(work, is_put_off, err) : collect(work, err);
}

static bool ask_readers(const struct work *work, bool *out, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_connect(work->gateway->store, &db, err) &&
           recipients_read_inputs(db, &work->task, out, err);
}

/* Unless `*is_settled`, its recipients were sent other totals meanwhile. */
static bool inspect(struct work *work, bool *is_settled, struct error *err)
{
    AUTO_SENT struct sent sent = sent_new();
    AUTO_INSPECTION struct inspection inspection = {0};
    struct inspection_order order = {&work->task.policy, &work->staging, &work->snapshot,
                                     work->task.classification, .render = true};
    const struct instance *instance = &work->instance;
    int64_t began = clock_monotonic();

    if (policy_has_totals(order.policy)) {
        if (!sent_read(work->gateway, &work->task, &sent, err))
            return false;
        order.sent = &sent.groups;
    }
    if (!ask_readers(work, &order.recipients_read_inputs, err) ||
        !inspect_snapshot(&work->inspector, &order, &inspection, err))
        return false;
    if (work_is_given_up(work))
        return fail_as(err, ERROR_UNAVAILABLE, "its checks were called off");
    time_stage(work, STAGE_INSPECT, began);
    metrics_count_verdict(&work->gateway->metrics, inspection.verdict.outcome);
    return json_put(inspection.verdict.document, "producer",
                    instance->producer ? json_incref(instance->producer) : json_null(), err) &&
           json_put(inspection.verdict.document, "observed",
                    observed_describe(&work->assignment, instance), err) &&
           settle_inspected(work, &inspection, &sent, is_settled, err);
}

/* A pull's reference may be in use for a later job by now, so it is not deleted twice. */
static bool dispose(struct work *work, struct error *err)
{
    if (work->backend->is_remote && work->state == JOB_QUARANTINED && work->claimed.snapshot_blob)
        work->is_disposed = true;
    if (!work->is_disposed)
        work->is_disposed = work->backend->dispose(&work->assignment, &work->instance, err);
    return work->is_disposed;
}

static bool proceed(struct work *work, struct error *err)
{
    struct instance *instance = &work->instance;
    bool is_put_off = false;

    if (!load(work, err) || !obtain(work, &is_put_off, err))
        return false;
    if (is_put_off) {
        work->began = clock_monotonic(); /* tries are counted, so a slow one earns no long rest */
        return settle_postponed(work, err);
    }
    if (!dispose(work, err))
        return false;
    if (instance->code)
        return settle_rejected(work, instance->code, instance->reason, err);
    work->checking_since = clock_monotonic();
    observed_check(&work->assignment, instance, &work->snapshot);
    for (bool is_settled = false; !is_settled;)
        if (!inspect(work, &is_settled, err))
            return false;
    return true;
}

/* Whatever went wrong, the job is left where it releases nothing and says why. */
static bool recover(struct work *work, const struct error *failure, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!work_begin(work, &db, err)) /* which also reads the state that the job has reached */
        return false;
    db_release(&db);
    bool has_stopped = work->state == JOB_INSPECTING || work->state == JOB_QUARANTINED;
    bool may_pass = !work->is_cancelled && (has_stopped || failure->kind == ERROR_UNAVAILABLE);

    if (may_pass)
        work_assign_fault(work);
    if (may_pass && !work_has_failed_enough(work))
        return has_stopped && !work_is_given_up(work)
                   ? settle_quarantined(work, failure->text, NULL, err)
                   : settle_postponed(work, err);
    if (work->backend && !dispose(work, err))
        return settle_postponed(work, err);
    return work->is_at_fault ? settle_failed(work, err)
                             : settle_rejected(work, CODE_INTERNAL, failure->text, err);
}

bool work_on(struct work *work, struct error *err)
{
    struct error failure;

    work->inspector = work->gateway->inspector;
    work->inspector.cancel = &work->assignment.cancel;
    work->inspector.suspect = &work->suspect;
    return proceed(work, &failure) || recover(work, &failure, err);
}
