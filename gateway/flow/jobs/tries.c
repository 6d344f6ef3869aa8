#include "flow/jobs/tries.h"

#include "backends/pull.h"
#include "flow/jobs/settle.h"

static bool set_count(struct work *work, int64_t count, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return work_begin(work, &db, err) && job_set_pull_tries(db, work->job.text, count, err) &&
           db_commit(db, err);
}

static bool give_up(struct work *work, int64_t tries, const char *cause)
{
    return instance_reject(&work->instance, CODE_PULL_FAILED, "it was tried %d time%s. Last, %s",
                           (int)tries, tries == 1 ? "" : "s", cause);
}

bool try_begin(struct work *work, struct error *err)
{
    int64_t earlier = work->claimed.pull_tries;

    return earlier < pull_patience(&work->assignment).tries
               ? set_count(work, earlier + 1, err)
               : give_up(work, earlier, "the gateway stopped in the middle");
}

/* Neither waiting for the outputs nor an orderly shutdown is the backend's fault. */
bool try_end(struct work *work, const struct error *cause, struct error *err)
{
    struct patience patience = pull_patience(&work->assignment);
    int64_t earlier = work->claimed.pull_tries;
    bool is_early = work->instance.is_early;

    if (is_early && clock_now() - work->claimed.created_at >= patience.wait_ms)
        return instance_reject(&work->instance, CODE_DEADLINE, "after the backend's wait of %s, %s",
                               units_format(UNIT_MILLISECONDS, (uint64_t)patience.wait_ms).text,
                               cause->text);
    if (is_early || work_is_given_up(work))
        return set_count(work, earlier, err);
    return earlier + 1 < patience.tries || give_up(work, earlier + 1, cause->text);
}
