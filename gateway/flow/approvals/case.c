#include "flow/approvals/case.h"

#include "flow/access.h"
#include "flow/approvals/compared.h"
#include "flow/approvals/refusals.h"
#include "flow/approvals/shown.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/source.h"
#include "flow/jobs/status.h"
#include "state/audit/audit.h"
#include "state/store/row.h"

#define SELECT_CASES                                                                               \
    "SELECT jobs.id, jobs.created_at,"                                                             \
    " (SELECT COUNT(*) FROM votes WHERE job = jobs.id AND approver = $2) AS own_votes"             \
    " FROM jobs JOIN tasks ON tasks.id = task"                                                     \
    " WHERE jobs.tenant = $1"

void case_free(struct approval_case *found)
{
    task_free(&found->task);
    job_free(&found->record);
}

static bool read_case(struct db *db, const json_t *row, struct approval_case *found,
                      struct error *err)
{
    struct row_reader reader = {.row = row};
    const char *id = row_text(&reader, "id");

    found->has_voted = row_int(&reader, "own_votes") > 0;
    if (!row_finish(&reader, "a held job", err) || !job_load(db, id, &found->record, err))
        return false;
    found->job = found->record.id;
    found->verdict = found->record.verdict;
    found->verdict_digest = found->record.verdict_digest;
    found->is_held = found->record.state == JOB_HELD;
    return task_load(db, found->record.task, &found->task, err) &&
           source_apply(found->record.source, &found->task, err);
}

bool case_open(struct db *db, const struct principal *caller, const char *job,
               struct approval_case *out, struct error *err)
{
    AUTO_PRINCIPAL struct principal approver = {0};
    AUTO_JSON json_t *row = NULL;

    if (caller->roles & ROLE_PERSON &&
        !db_one(db, &row, err,
                SELECT_CASES " AND jobs.id = $3"
                             " AND EXISTS (SELECT 1 FROM job_events WHERE job = $3 AND type = $4)",
                caller->tenant, caller->user.text, job, job_state_names[JOB_HELD]))
        return false;
    if (row &&
        !(read_case(db, row, out, err) && principal_by_id(db, caller->user.text, &approver, err)))
        return false;
    if (row && is_requester_of(&approver, &out->task))
        return fail_as(err, ERROR_FORBIDDEN, "you made this task, so someone else must approve it");
    if (!row || !may_approve(&out->task, &approver))
        return fail_as(err, ERROR_NOT_FOUND, "no such job waits for your approval");
    if (!json_is_object(out->verdict))
        return fail_as(err, ERROR_GONE, "this job's details have been erased");
    return out->is_held || out->has_voted ||
           fail_as(err, ERROR_GONE, "this job has been decided, and needs no vote from you");
}

bool case_file(const struct approval_case *found, const char *name, json_t **out, struct error *err)
{
    size_t i;

    json_array_foreach (json_object_get(found->verdict, "files"), i, *out)
        if (json_text_is(json_object_get(*out, "name"), name))
            return true;
    return fail_as(err, ERROR_NOT_FOUND, "the job has no such file");
}

static json_int_t count_of(const json_t *verdict, const char *list)
{
    return (json_int_t)json_array_size(json_object_get(verdict, list));
}

static json_t *summarize(const struct approval_case *found)
{
    const struct task *task = &found->task;
    const json_t *verdict = found->verdict;

    return json_pack("{ss ss sI ss ss ss sO sI sI sb sI}", "id", found->job, "task", task->id,
                     "attempt", (json_int_t)found->record.attempt, "requester",
                     task->requester_now.name, "policy", task->policy.name, "classification",
                     classification_names[task->classification], "approvals_needed",
                     json_object_get(verdict, "approvals_needed"), "file_count",
                     count_of(verdict, "files"), "finding_count", count_of(verdict, "findings"),
                     "voted", found->has_voted, "created_at", (json_int_t)found->record.created_at);
}

/* Adds what the caller may judge among the next jobs of `scan`, until `queue` has one too many. */
static bool extend_queue(struct db *db, const struct principal *caller, struct page *scan,
                         json_t *queue, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                SELECT_CASES " AND state = $3 AND tasks.requester <> $2"
                             " AND (jobs.created_at, jobs.id) < ($4, $5)"
                             " ORDER BY jobs.created_at DESC, jobs.id DESC LIMIT $6",
                caller->tenant, caller->user.text, job_state_names[JOB_HELD], scan->before,
                scan->before_id.text, scan->limit + 1))
        return false;
    page_trim(scan, rows);
    for (size_t i = 0; i < json_array_size(rows) && json_array_size(queue) <= (size_t)scan->limit;
         i++) {
        AUTO_CASE struct approval_case found = {0};

        if (!read_case(db, json_array_get(rows, i), &found, err) ||
            (may_approve(&found.task, caller) && !json_push(queue, summarize(&found), err)))
            return false;
    }
    return true;
}

/* A job's class follows its inputs', so the query cannot leave out those above the caller's. */
bool approval_queue(struct db *db, const struct principal *caller, struct page *page, json_t **out,
                    struct error *err)
{
    struct page scan = *page;

    *out = json_array();
    do {
        if (!extend_queue(db, caller, &scan, *out, err))
            return false;
    } while (scan.has_next && json_array_size(*out) <= (size_t)page->limit);
    page_trim(page, *out);
    return true;
}

static json_t *list_files(const struct approval_case *found)
{
    json_t *files = json_array(), *file;
    size_t i;

    json_array_foreach (json_object_get(found->verdict, "files"), i, file) {
        const struct output *output =
            policy_output(&found->task.policy, slice_text(json_get_text(file, "name")));
        json_t *entry = json_pack("{sb ss}", "released", output && output->original, "preview",
                                  preview_kind(json_get_text(file, "type")));

        if (json_object_update(entry, file) != 0)
            json_release(&entry);
        if (json_array_append_new(files, entry) != 0)
            json_release(&files);
    }
    return files;
}

static bool describe(struct db *db, const struct principal *caller,
                     const struct approval_case *found, json_t *view, struct error *err)
{
    AUTO_JSON json_t *task = NULL;
    const struct job *record = &found->record;
    AUTO_JSON json_t *job =
        json_pack("{ss sO? sO? so ss?}", "state", job_state_names[record->state], "source",
                  record->source, "producer", record->producer, "verdict",
                  json_deep_copy(record->verdict), "verdict_digest", record->verdict_digest);
    AUTO_JSON json_t *votes = NULL;

    if (!task_describe(db, &found->task, &task, err) ||
        !db_all(db, &votes, err,
                "SELECT name AS approver, decision, reason, votes.created_at FROM votes"
                " JOIN users ON users.id = votes.approver WHERE job = $1"
                " AND (votes.approver = $2 OR $3 = 'decided') ORDER BY votes.created_at, name",
                found->job, caller->user.text, found->is_held ? "held" : "decided"))
        return false;
    json_t *notices = json_object_get(json_object_get(job, "verdict"), "notices");

    /* The findings are what is to be judged. How an export was read is not, and once the job is
     * decided, retention may have taken what tells those notices from the others. */
    if (!found->is_held && !may_read_rows(&found->task, caller))
        json_array_clear(notices);
    return withhold_input_notices(&found->task, caller, notices, err) &&
           (json_object_update(view, job) == 0 || fail_memory(err)) &&
           job_add_status(db, found->job, view, err) && task_add_brief(&found->task, view, err) &&
           refusals_add(db, caller, found, view, err) &&
           json_put(view, "profile", json_incref(json_object_get(task, "profile")), err) &&
           json_put(view, "recipients", json_incref(json_object_get(task, "recipients")), err) &&
           json_put(view, "votes", TAKE(votes), err) &&
           json_put(view, "not_shown", pictures_not_shown(found->verdict), err) &&
           json_put(view, "files", list_files(found), err);
}

bool approval_show(struct gateway *gateway, const struct principal *caller, const char *job,
                   json_t **out, struct error *err)
{
    struct audit_event event = {caller->tenant, "approval-viewed", caller->name, job};
    AUTO_CASE struct approval_case found = {0};
    AUTO_JSON json_t *view = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin(gateway->store, &db, err) || !case_open(db, caller, job, &found, err) ||
        !describe(db, caller, &found, view = summarize(&found), err) ||
        !audit_record(db, &event, json_pack("{ss}", "verdict", found.verdict_digest), err) ||
        !db_commit(db, err) || !compared_add(gateway, caller, view, err))
        return false;
    *out = TAKE(view);
    return true;
}
