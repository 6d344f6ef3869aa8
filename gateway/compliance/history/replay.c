#include "compliance/history/replay.h"

#include "backends/observed.h"
#include "common/policy/resolve.h"
#include "compliance/receipts/receipt.h"
#include "flow/inputs/files.h"
#include "flow/jobs/source.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/tasks/uploads.h"
#include "inspection/brief.h"
#include "inspection/differencing.h"
#include "inspection/plan.h"
#include "state/jobs/job.h"
#include "state/store/blob.h"

struct replay {
    const struct gateway *gateway;
    const struct job_record *job_record;
    const struct policy *given; /* the task's, or a draft */
    struct policy policy;       /* the same, with the job's plan in it */
    struct proven proven;
    struct snapshot snapshot;
    struct staging staging;
    struct inspection inspection;
    const char
        *refusal; /* in place of a verdict, if the policy takes no such brief, inputs or plan */
};

static void replay_free(struct replay *replay)
{
    inspection_free(&replay->inspection);
    staging_free(&replay->staging);
    snapshot_free(&replay->snapshot);
    policy_free(&replay->policy);
    proven_free(&replay->proven);
}

static bool open_snapshot(struct replay *replay, struct error *err)
{
    const struct gateway *gateway = replay->gateway;
    AUTO_JOB struct job job = {0};
    AUTO_DB struct db *db = NULL;
    AUTO_CLOSE int pack = -1;

    if (!json_get_text(replay->proven.predicate, "snapshot"))
        return fail_as(err, ERROR_GONE, "the job was rejected before any snapshot was inspected");
    if (!db_connect(gateway->store, &db, err) || !job_peek(db, replay->job_record->job, &job, err))
        return false;
    if (!job.snapshot_blob)
        return fail_as(err, ERROR_GONE, "the job's snapshot was disposed of");
    if (!dependencies_check_kept(db, replay->job_record->job, err))
        return err->kind == ERROR_CONFLICT &&
               fail_as(err, ERROR_GONE, "an input of the job was disposed of");
    db_release(&db);
    return blob_open(gateway->store, job.snapshot_blob, &pack, err) &&
           snapshot_of_pack(&gateway->inspector, pack, &replay->snapshot, err);
}

/* Two kinds of database may sort the inputs' names differently. An input's files keep their order.
 */
static const json_t *take_upload(json_t *uploads, const json_t *recorded)
{
    json_t *upload;
    size_t i;

    json_array_foreach (uploads, i, upload)
        if (json_equal(json_object_get(upload, "name"), json_object_get(recorded, "name")))
            return json_array_remove(uploads, i) == 0 ? upload : NULL;
    return NULL;
}

static bool is_as_recorded(const json_t *upload, const json_t *recorded)
{
    AUTO_JSON json_t *stored = uploads_describe(upload);

    for (const char *const *key = NAMES("name", "settings", "found"); *key; key++) {
        const json_t *then = json_object_get(recorded, *key), *now = json_object_get(stored, *key);

        if (then ? !json_equal(then, now) : now != NULL)
            return false;
    }
    return true;
}

/* The bytes are those that the receipt names. The settings, and what was found in the file, are the
 * store's, if they are those that the receipt binds. A draft finds or declares its own columns. */
static bool open_files(const struct replay *replay, struct exports *exports, struct error *err)
{
    const struct task *task = &replay->job_record->task;
    AUTO_JSON json_t *left = json_copy(task->uploads);
    struct export_file *file;
    json_t *recorded;
    size_t i;

    json_array_foreach (json_object_get(replay->proven.predicate, "inputs"), i, recorded) {
        const json_t *upload = take_upload(left, recorded);

        if (!is_as_recorded(upload, recorded))
            return fail_as(err, ERROR_BAD_INPUT, "the task's inputs are not those of its receipt");
        if (!replay->policy.takes_any_inputs &&
            !policy_input(&replay->policy, json_get_text(upload, "name")))
            continue;
        if (!files_open(replay->gateway->store, upload, json_get_text(recorded, "digest"), exports,
                        &file, err))
            return false;
        file->is_readable = file->is_settled_by_holder = true;
        if (replay->given != &task->policy)
            json_release(&file->layout);
    }
    return true;
}

static bool stage(struct replay *replay, struct error *err)
{
    AUTO_EXPORTS struct exports exports = {0};

    replay->staging.key = task_pseudonym_key(&replay->job_record->task);
    if (open_files(replay, &exports, err) &&
        stage_exports(&replay->gateway->inspector, &replay->policy, &exports, false,
                      &replay->staging, err))
        return true;
    if (err->kind == ERROR_BAD_INPUT || err->kind == ERROR_INVALID || err->kind == ERROR_FORBIDDEN)
        replay->refusal = "inputs_refused";
    return replay->refusal;
}

/* The receipt's, and not the store's. A draft gets those of the parameters that it declares. */
static bool apply_brief(struct replay *replay, struct error *err)
{
    AUTO_JSON json_t *brief = json_deep_copy(json_object_get(replay->proven.predicate, BRIEF_KEY));
    json_t *values = json_object_get(brief, "parameters"), *value;
    const char *name;
    void *next;

    json_object_foreach_safe(values, next, name,
                             value) if (schema_find(&replay->policy.brief.parameters, name) ==
                                        NO_COLUMN) json_object_del(values, name);
    if (brief_adopt(&replay->gateway->inspector, &replay->policy, brief, err))
        return true;
    if (err->kind == ERROR_INVALID)
        replay->refusal = "parameters_refused";
    return replay->refusal;
}

static bool apply_plan(struct replay *replay, struct error *err)
{
    AUTO_JSON json_t *plan = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(replay->gateway->store, &db, err) ||
        !source_plan_of_job(db, replay->job_record->job, &plan, err))
        return false;
    bool is_applied = plan_apply(&replay->policy, plan, err);

    if (is_applied ? replay->policy.takes_plans : err->kind == ERROR_INVALID)
        replay->refusal = "plan_refused";
    return is_applied || replay->refusal;
}

static bool is_pinned(const struct replay *replay)
{
    return replay->given == &replay->job_record->task.policy;
}

/* What the recipients had at the time cannot be worked out again, so the receipt's word is taken.
 */
static void repeat_differencing(struct replay *replay)
{
    struct finding held = {.rule = CHECK_DIFFERENCING, .action = ACTION_HOLD};
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(replay->proven.predicate, "checks"), i, check) {
        if (!json_text_is(json_object_get(check, "name"), CHECK_DIFFERENCING))
            continue;
        reply_check(&replay->snapshot.collection, CHECK_DIFFERENCING, "from the receipt");
        if (json_text_is(json_object_get(check, "outcome"), outcome_names[OUTCOME_FAIL]))
            reply_finding(&replay->snapshot.collection, &held, "it was held for this at the time");
    }
}

/* Who could read the inputs is taken from the receipt, since it may have changed. A verdict with no
 * `free_bits` is from before they were counted, and under its own policy it needed no approval for
 * them. */
static bool was_approval_waived(const struct replay *replay)
{
    const json_t *verdict = json_object_get(replay->proven.predicate, "verdict");

    if (!json_object_get(verdict, "free_bits"))
        return is_pinned(replay);
    return json_text_is(json_object_get(verdict, "approval_waived"), WAIVED_FOR_READERS);
}

static bool inspect_again(struct replay *replay, struct error *err)
{
    AUTO_JSON json_t *receipt = NULL;

    if (!receipt_fetch(replay->gateway, replay->job_record->job, &receipt, &replay->proven, err) ||
        !open_snapshot(replay, err) ||
        !policy_resolve(replay->given, replay->given->document, &replay->policy, err) ||
        !apply_brief(replay, err) || (!replay->refusal && !stage(replay, err)) ||
        (!replay->refusal && !apply_plan(replay, err)))
        return false;
    const char *class = json_get_text(replay->proven.predicate, "classification");
    struct inspection_order order = {
        &replay->policy,   &replay->staging,
        &replay->snapshot, classification_or(class, CLASS_RESTRICTED),
        .render = true,    .recipients_read_inputs = was_approval_waived(replay)};

    if ((order.skips_differencing = is_pinned(replay)))
        repeat_differencing(replay);
    observed_check_again(&replay->policy, replay->proven.predicate, &replay->snapshot);
    return replay->refusal ||
           (inspect_snapshot(&replay->gateway->inspector, &order, &replay->inspection, err) &&
            (replay->inspection.verdict.outcome != OUTCOME_ERROR ||
             fail_as(err, ERROR_UNAVAILABLE, "the inspection of %s could not finish. Try again",
                     replay->job_record->job)));
}

static json_t *summarise(const char *verdict, int64_t approvals, const json_t *checks)
{
    json_t *failed = json_array(), *check;
    size_t i;

    json_array_foreach (checks, i, check)
        if (json_text_is(json_object_get(check, "outcome"), outcome_names[OUTCOME_FAIL]) &&
            json_array_append(failed, json_object_get(check, "name")) != 0)
            json_release(&failed);
    return json_pack("{ss sI so}", "verdict", verdict, "approvals_needed", (json_int_t)approvals,
                     "failed_checks", failed);
}

static bool compare_verdicts(const struct replay *replay, json_t **out, struct error *err)
{
    const json_t *facts = replay->proven.predicate, *then = json_object_get(facts, "verdict");
    const json_t *now = replay->inspection.verdict.document;

    *out =
        json_pack("{ss so so}", "job", replay->job_record->job, "recorded",
                  summarise(json_get_text(then, "outcome"), json_get_int(then, "approvals_needed"),
                            json_object_get(facts, "checks")),
                  "replayed",
                  summarise(replay->refusal ? replay->refusal : json_get_text(now, "verdict"),
                            json_get_int(now, "approvals_needed"), json_object_get(now, "checks")));
    return *out || fail_memory(err);
}

static bool differs(const json_t *result, const char *key)
{
    return !json_equal(json_object_get(json_object_get(result, "recorded"), key),
                       json_object_get(json_object_get(result, "replayed"), key));
}

/* {name: digest} of what was delivered, and of what would be now. */
static bool add_files(const struct replay *replay, json_t *result, struct error *err)
{
    json_t *then = json_object(), *now = json_object(), *file;
    bool added = json_put(json_object_get(result, "recorded"), "files", then, err);
    size_t i;

    if (!json_put(json_object_get(result, "replayed"), "files", now, err) || !added)
        return false;
    if (!replay->proven.is_release)
        return true;
    json_array_foreach (json_object_get(replay->proven.statement, "subject"), i, file) {
        const char *hex = json_get_text(json_object_get(file, "digest"), "sha256");

        if (!json_put(then, json_get_text(file, "name"), json_sprintf("sha256:%s", hex), err))
            return false;
    }
    for (i = 0; i < replay->inspection.file_count; i++) {
        const struct deliverable *made = &replay->inspection.files[i];

        if (!json_put(now, made->name, json_string(digest_format(&made->digest).text), err))
            return false;
    }
    return true;
}

static const char *renderer_in(const json_t *checks)
{
    json_t *check;
    size_t i;

    json_array_foreach (checks, i, check)
        if (json_text_is(json_object_get(check, "name"), CHECK_RENDER))
            return json_get_text(check, "version");
    return NULL;
}

/* Another version of the renderer lays pages and sheets out in its own way. The job's own files and
 * the rows, as CSV, must still be the same. */
static bool set_layouts_aside(const struct replay *replay, json_t *result, struct error *err)
{
    const char *then = renderer_in(json_object_get(replay->proven.predicate, "checks"));
    const char *now = renderer_in(json_object_get(replay->inspection.verdict.document, "checks"));
    json_t *recorded = json_object_get(json_object_get(result, "recorded"), "files");
    json_t *replayed = json_object_get(json_object_get(result, "replayed"), "files");
    AUTO_JSON json_t *names = json_array();

    for (size_t i = 0; then && now && strcmp(then, now) != 0 && i < replay->inspection.file_count;
         i++) {
        const struct deliverable *made = &replay->inspection.files[i];

        if (made->original || slice_ends_with(slice_text(made->name), SLICE(".csv")) ||
            json_object_del(recorded, made->name) != 0)
            continue;
        json_object_del(replayed, made->name);
        if (!json_push(names, json_string(made->name), err))
            return false;
    }
    return json_put(result, "not_compared", TAKE(names), err);
}

static bool add_digests(json_t *side, const char *snapshot, const char *policy, const char *plan,
                        struct error *err)
{
    return json_put(side, "snapshot", json_string(snapshot), err) &&
           (!plan || json_put(side, "plan", json_string(plan), err)) &&
           json_put(side, "policy", json_string(policy), err);
}

bool replay_pinned(const struct gateway *gateway, const struct job_record *job_record, json_t **out,
                   struct error *err)
{
    AUTO(replay_free)
    struct replay replay = {gateway, job_record, .given = &job_record->task.policy};
    AUTO_JSON json_t *differences = json_array();
    struct digest policy;
    const char *key;
    json_t *value;

    if (!inspect_again(&replay, err) || !compare_verdicts(&replay, out, err) ||
        !add_files(&replay, *out, err) || !set_layouts_aside(&replay, *out, err) ||
        !policy_digest(&replay.policy, &policy, err))
        return false;
    const json_t *facts = replay.proven.predicate;

    if (!add_digests(json_object_get(*out, "recorded"), json_get_text(facts, "snapshot"),
                     json_get_text(json_object_get(facts, "policy"), "digest"),
                     json_get_text(json_object_get(facts, "plan"), "digest"), err) ||
        !add_digests(json_object_get(*out, "replayed"), digest_format(&replay.snapshot.digest).text,
                     digest_format(&policy).text, replay.policy.plan_digest, err))
        return false;
    json_object_foreach (json_object_get(*out, "recorded"), key, value)
        if (differs(*out, key) && !json_push(differences, json_string(key), err))
            return false;
    return json_put(*out, "confirmed", json_boolean(json_array_size(differences) == 0), err) &&
           json_put(*out, "differences", TAKE(differences), err);
}

bool replay_draft(const struct gateway *gateway, const struct job_record *job_record,
                  const struct policy *draft, json_t **out, struct error *err)
{
    AUTO(replay_free) struct replay replay = {gateway, job_record, .given = draft};

    return inspect_again(&replay, err) && compare_verdicts(&replay, out, err) &&
           json_put(*out, "changed",
                    json_boolean(differs(*out, "verdict") || differs(*out, "approvals_needed")),
                    err);
}
