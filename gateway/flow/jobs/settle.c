#include "flow/jobs/settle.h"

#include <poll.h>
#include <sys/param.h>

#include "flow/lifecycle/call_off.h"
#include "flow/releases/release.h"
#include "state/jobs/lease.h"
#include "state/store/blob.h"

#define RETRY_FIRST_MS (SECOND_MS / 2)
#define RETRY_MOST_MS (10 * SECOND_MS)
/* A job that waits for an outage to end gets at most this share of a slot: one part in ten. */
enum { RETRY_REST_FACTOR = 9 };
enum { OUTAGE_PAUSE_MS = 250, MAX_FAULTS = 3 };

bool work_sits_out(const struct work *work, const struct error *err)
{
    struct pollfd given_up = {work->assignment.cancel, POLLIN, 0};

    return err->kind == ERROR_UNAVAILABLE && poll(&given_up, 1, OUTAGE_PAUSE_MS) == 0;
}

bool work_is_given_up(const struct work *work)
{
    return poll(&(struct pollfd){work->assignment.cancel, POLLIN, 0}, 1, 0) > 0;
}

void work_assign_fault(struct work *work)
{
    work->is_at_fault = suspect_is_guilty(&work->inspector, &work->suspect);
}

bool work_has_failed_enough(const struct work *work)
{
    return work->is_at_fault && work->claimed.faults + 1 >= MAX_FAULTS;
}

bool work_begin(struct work *work, struct db **db, struct error *err)
{
    while (!db_begin_on(work->gateway->store, work->job.text, db, err) ||
           !lease_fence(*db, work->job.text, work->claim.text, &work->state, &work->is_cancelled,
                        err)) {
        db_release(db);
        if (!work_sits_out(work, err))
            return false;
    }
    return true;
}

static bool advance(struct db *db, const struct work *work, enum job_event event, struct error *err)
{
    return job_advance(db, work->job.text, &(struct job_change){.event = event}, err);
}

static bool advance_because(struct db *db, const struct work *work, enum job_event event,
                            const char *code, const char *reason, struct error *err)
{
    return job_advance(db, work->job.text, &(struct job_change){event, NULL, code, reason, NULL},
                       err);
}

/* The backend has disposed of the job by the time that this is called. */
static bool finish(struct work *work, struct db *db, struct error *err)
{
    return advance(db, work, EVENT_DISPOSED, err) && lease_end(db, work->job.text, err) &&
           db_commit(db, err);
}

/* A recall calls a job off just as its requester does. */
static bool finish_cancelled(struct work *work, struct db *db, struct error *err)
{
    bool is_recalled;

    return reject_if_recalled(db, work->job.text, &is_recalled, err) &&
           (is_recalled ||
            advance_because(db, work, EVENT_REJECTED, CODE_CANCELLED, CANCELLED_REASON, err)) &&
           finish(work, db, err);
}

/* Outputs that only this node holds keep their lease, so that the next try is here too. */
static bool postpone(struct work *work, struct db *db, struct error *err)
{
    int64_t backoff = RETRY_FIRST_MS << MIN(work->claimed.retries, 8);
    struct rest rest = {MIN(backoff, RETRY_MOST_MS), work->instance.outputs >= 0,
                        work->is_at_fault};

    if (work->claimed.retries && !work->is_at_fault && !work_is_given_up(work))
        rest.ms = MAX(rest.ms, (clock_monotonic() - work->began) * RETRY_REST_FACTOR);
    return lease_postpone(db, work->job.text, &rest, err) && db_commit(db, err);
}

bool settle_postponed(struct work *work, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return work_begin(work, &db, err) && postpone(work, db, err);
}

bool settle_rejected(struct work *work, const char *code, const char *reason, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!work_begin(work, &db, err))
        return false;
    if (work->is_cancelled)
        return finish_cancelled(work, db, err);
    return advance_because(db, work, EVENT_REJECTED, code, reason, err) && finish(work, db, err);
}

bool settle_failed(struct work *work, struct error *err)
{
    struct error cause = work->suspect.fault;

    error_prefix(&cause, "its checks failed on its data %d times. Last", MAX_FAULTS);
    return settle_rejected(work, CODE_INSPECTION_FAILED, cause.text, err);
}

/* A job stays in quarantine while it is tried again, and a try that fails the same way adds no
 * event, so a long outage floods neither the log nor the agent. */
bool settle_quarantined(struct work *work, const char *reason, json_t *verdict, struct error *err)
{
    AUTO_JSON json_t *visible = json_visible(slice_text(reason), REPLY_MAX_TEXT);
    AUTO_DB struct db *db = NULL;

    if (!work_begin(work, &db, err) ||
        (work->state != JOB_QUARANTINED &&
         !advance_because(db, work, EVENT_QUARANTINED, CODE_INSPECTION_UNFINISHED, reason, err)))
        return false;
    struct job values = {work->job.text, .reason = json_string_value(visible), .verdict = verdict};

    return job_set_unfinished(db, &values, err) && postpone(work, db, err);
}

/* The checked rows, then each deliverable. */
struct kept_files {
    struct blob *blobs;
    size_t count;
};

static void kept_files_free(struct kept_files *kept)
{
    while (kept->count)
        blob_free(&kept->blobs[--kept->count]);
    free(kept->blobs);
}

static bool keep_files(struct store *store, const struct inspection *inspection,
                       struct kept_files *kept, struct error *err)
{
    if (!(kept->blobs = calloc(inspection->file_count + 1, sizeof *kept->blobs)))
        return fail_memory(err);
    if (inspection->has_tables &&
        !blob_put_file(store, inspection->tables, &kept->blobs[kept->count++], err))
        return false;
    for (size_t i = 0; i < inspection->file_count; i++) {
        const struct deliverable *file = &inspection->files[i];
        struct blob *blob = &kept->blobs[kept->count++];

        if (!blob_put_range(store, file->fd, file->offset, file->size, blob, err))
            return false;
        if (!digest_equal(&blob->digest, &file->digest))
            return fail(err, "a file changed between its verdict and the store");
    }
    return true;
}

static bool record_verdict(struct db *db, struct work *work, const struct inspection *inspection,
                           const struct kept_files *kept, struct error *err)
{
    json_t *document = inspection->verdict.document;
    struct digest digest;

    for (size_t i = 0; i < kept->count; i++)
        if (!blob_record(db, &kept->blobs[i], err))
            return false;
    if (!digest_json(document, &digest, err) ||
        (work->state == JOB_QUARANTINED && !advance(db, work, EVENT_RESUMED, err)))
        return false;
    struct digest_text name = digest_format(&digest);
    struct job values = {
        work->job.text, .verdict = document, .verdict_digest = name.text,
        .tables_blob = kept->count && inspection->has_tables ? kept->blobs[0].name.text : NULL};
    AUTO_JSON json_t *details =
        json_pack("{ss ss sO}", "verdict", name.text, "outcome", json_get_text(document, "verdict"),
                  "snapshot", json_object_get(document, "snapshot"));

    return (details || fail_memory(err)) && job_set_verdict(db, &values, err) &&
           job_advance(db, work->job.text,
                       &(struct job_change){EVENT_INSPECTED, .details = details}, err);
}

static bool decide(struct db *db, const struct work *work, const struct verdict *verdict,
                   struct error *err)
{
    bool is_recalled;

    if (verdict->outcome != OUTCOME_PASS)
        return advance_because(db, work, EVENT_REJECTED, CODE_CHECKS_FAILED,
                               "its files broke the policy: see the findings", err);
    if (!verdict->approvals_needed)
        return release_create(db, &work->task, work->job.text, NULL, err);

    /* Which environment and validators it rests on was not known when it was admitted. */
    return reject_if_recalled(db, work->job.text, &is_recalled, err) &&
           (is_recalled ||
            advance_because(db, work, EVENT_HELD, CODE_APPROVAL_NEEDED,
                            "its files passed every check, and wait for approval", err));
}

static const char *first_error(const struct verdict *verdict)
{
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(verdict->document, "checks"), i, check)
        if (json_get_text(check, "reason"))
            return json_get_text(check, "reason");
    return "a check did not run";
}

bool settle_inspected(struct work *work, const struct inspection *inspection,
                      const struct sent *sent, bool *is_settled, struct error *err)
{
    const struct verdict *verdict = &inspection->verdict;
    AUTO(kept_files_free) struct kept_files kept = {0};
    AUTO_DB struct db *db = NULL;
    bool has_groups = verdict->outcome == OUTCOME_PASS && inspection->has_groups;
    AUTO_BLOB struct blob groups = {0};

    *is_settled = true;
    if (verdict->outcome == OUTCOME_ERROR) {
        work_assign_fault(work);
        return work_has_failed_enough(work)
                   ? settle_failed(work, err)
                   : settle_quarantined(work, first_error(verdict), verdict->document, err);
    }
    if (verdict->outcome == OUTCOME_PASS &&
        !keep_files(work->gateway->store, inspection, &kept, err))
        return false;
    if ((has_groups && !blob_put_file(work->gateway->store, inspection->groups, &groups, err)) ||
        !work_begin(work, &db, err))
        return false;
    if (work->is_cancelled)
        return finish_cancelled(work, db, err);

    /* Two jobs that were inspected side by side must not both miss each other. */
    if (has_groups && !sent_record(db, &work->task, work->job.text, sent, &groups, is_settled, err))
        return false;
    if (!*is_settled)
        return true;
    return record_verdict(db, work, inspection, &kept, err) && decide(db, work, verdict, err) &&
           finish(work, db, err);
}
