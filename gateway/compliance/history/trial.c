#include "compliance/history/trial.h"

#include "inspection/inspect.h"
#include "state/audit/audit.h"
#include "state/jobs/job.h"
#include "state/users/safeguards.h"

static bool check_may_question(const struct trial *trial, const struct task *task,
                               struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct safeguards safeguards;

    return db_connect(trial->gateway->store, &db, err) &&
           safeguards_load(db, trial->owner->tenant, &safeguards, err) &&
           (may_try_draft(task, trial->owner, safeguards.second_owner) ||
            fail_as(err, ERROR_FORBIDDEN,
                    "a draft's rules can question the rows, so you must be a reader of the job's "
                    "inputs. Add yourself to their terms, with a second owner's consent"));
}

static bool record(const struct trial *trial, const char *job, bool changed, struct error *err)
{
    struct audit_event event = {trial->owner->tenant, "replayed", trial->owner->name, job};
    AUTO_DB struct db *db = NULL;
    struct digest digest;

    return policy_digest(trial->draft, &digest, err) && db_begin(trial->gateway->store, &db, err) &&
           audit_record(
               db, &event,
               json_pack("{ss sb}", "draft", digest_format(&digest).text, "changed", changed),
               err) &&
           db_commit(db, err);
}

bool trial_of_job(const struct trial *trial, const char *job, json_t **out, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};

    return job_record_open(trial->gateway->store, trial->owner, job, ROLE_OWNER, &job_record,
                           err) &&
           check_may_question(trial, &job_record.task, err) &&
           replay_draft(trial->gateway, &job_record, trial->draft, out, err) &&
           record(trial, job_record.job, json_get_bool(*out, "changed"), err);
}

static bool add_result(const struct trial *trial, const char *job, json_t *results,
                       struct error *err)
{
    AUTO_JSON json_t *result = NULL;

    if (trial_of_job(trial, job, &result, err))
        return json_push(results, TAKE(result), err);
    return (err->kind == ERROR_GONE || err->kind == ERROR_NOT_FOUND ||
            err->kind == ERROR_FORBIDDEN) &&
           json_push(results, json_pack("{ss ss}", "job", job, "skipped", err->text), err);
}

bool trial_of_page(const struct trial *trial, struct page *page, json_t **out, struct error *err)
{
    AUTO_JSON json_t *jobs = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(trial->gateway->store, &db, err) ||
        !jobs_list_decided(db, trial->owner->tenant, trial->draft->name, page, &jobs, err))
        return false;
    db_release(&db);
    *out = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!add_result(trial, json_get_text(json_array_get(jobs, i), "id"), *out, err))
            return false;
    return true;
}
