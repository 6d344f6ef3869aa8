#include "server/web/rejections.h"

#include "common/wire/reply.h"
#include "flow/jobs/status.h"
#include "state/jobs/job.h"

enum { BATCH_JOBS = 50 }; /* a verdict can be large */

struct tally {
    json_t *rules;    /* {name: {name, rejects, holds}} */
    json_t *statuses; /* {status: count} */
    int64_t jobs;
};

static void tally_free(struct tally *tally)
{
    json_release(&tally->rules);
    json_release(&tally->statuses);
}

/* A check that asks for an approval holds nothing in a job that does not pass. */
static bool count_check(struct tally *tally, const json_t *check, bool has_passed,
                        struct error *err)
{
    const json_t *action = json_object_get(check, "action");
    const char *name = json_get_text(check, "name");
    const char *column = json_text_is(action, "reject") ? "rejects" : "holds";

    if (!name || !action || json_text_is(action, "warn") ||
        (!has_passed && !json_text_is(action, "reject")))
        return true;
    if (!json_object_get(tally->rules, name) &&
        !json_put(tally->rules, name,
                  json_pack("{ss si si}", "name", name, "rejects", 0, "holds", 0), err))
        return false;
    json_t *rule = json_object_get(tally->rules, name);

    return json_put(rule, column, json_integer(json_get_int(rule, column) + 1), err);
}

static bool count_job(struct db *db, struct tally *tally, json_t *job, struct error *err)
{
    const json_t *verdict = json_object_get(job, "verdict"), *check;
    bool has_passed =
        json_text_is(json_object_get(verdict, "verdict"), outcome_names[OUTCOME_PASS]);
    size_t i;

    if (!job_add_status(db, json_get_text(job, "id"), job, err))
        return false;
    const char *status = json_get_text(job, "status");

    tally->jobs++;
    json_array_foreach (json_object_get(verdict, "checks"), i, check)
        if (!count_check(tally, check, has_passed, err))
            return false;
    return json_put(tally->statuses, status,
                    json_integer(json_get_int(tally->statuses, status) + 1), err);
}

static json_t *statuses_of(const struct tally *tally)
{
    AUTO_JSON json_t *list = json_array();
    const char *status;
    json_t *count;

    json_object_foreach (tally->statuses, status, count)
        if (json_array_append_new(list, json_pack("{ss sO}", "status", status, "count", count)) < 0)
            return NULL;
    return TAKE(list);
}

static bool ranks_before(const json_t *a, const json_t *b)
{
    int64_t more = json_get_int(a, "rejects") - json_get_int(b, "rejects");

    return more ? more > 0 : json_get_int(a, "holds") > json_get_int(b, "holds");
}

static json_t *ranking_of(const struct tally *tally)
{
    AUTO_JSON json_t *ranking = json_array();
    const char *name;
    json_t *rule;

    json_object_foreach (tally->rules, name, rule) {
        int64_t percent = tally->jobs ? 100 * json_get_int(rule, "rejects") / tally->jobs : 0;
        size_t at = 0;

        while (at < json_array_size(ranking) && !ranks_before(rule, json_array_get(ranking, at)))
            at++;
        if (json_object_set_new(rule, "percent", json_integer(percent)) < 0 ||
            json_array_insert(ranking, at, rule) < 0)
            return NULL;
    }
    return TAKE(ranking);
}

bool rejections_count(struct db *db, const char *tenant, const char *policy, int64_t version,
                      json_t **out, struct error *err)
{
    AUTO(tally_free) struct tally tally = {json_object(), json_object(), 0};
    struct page scan = {.before = INT64_MAX, .limit = BATCH_JOBS, .has_next = true};
    json_t *row;
    size_t i;

    while (scan.has_next && tally.jobs < REJECTIONS_MAX_JOBS) {
        AUTO_JSON json_t *batch = NULL;

        if (!jobs_list_verdicts(db, tenant, policy, version, &scan, &batch, err))
            return false;
        json_array_foreach (batch, i, row)
            if (!count_job(db, &tally, row, err))
                return false;
    }
    int64_t failures = json_get_int(tally.statuses, "rejected") +
                       json_get_int(tally.statuses, "refused") +
                       json_get_int(tally.statuses, "failed");

    *out =
        json_pack("{sI sI so so}", "jobs", (json_int_t)tally.jobs, "failures", (json_int_t)failures,
                  "statuses", statuses_of(&tally), "rules", ranking_of(&tally));
    return *out || fail_memory(err);
}
