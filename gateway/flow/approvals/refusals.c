#include "flow/approvals/refusals.h"

#include "common/base/lines.h"
#include "common/policy/plan.h"
#include "flow/access.h"

enum { REFUSALS_SHOWN = 20 };

#define DIGESTS_OF(task)                                                                           \
    "SELECT digest FROM task_inputs JOIN inputs ON inputs.id = input WHERE task_inputs.task "      \
    "= " task

static bool find(struct db *db, const struct job *job, json_t **out, struct error *err)
{
    return db_all(
        db, out, err,
        "SELECT jobs.id AS job, jobs.task, attempt, users.name AS approver, votes.reason,"
        " votes.created_at FROM tasks asked JOIN tasks ON tasks.requester = asked.requester"
        " JOIN jobs ON jobs.task = tasks.id JOIN votes ON votes.job = jobs.id"
        " JOIN users ON users.id = approver"
        " WHERE asked.id = $1 AND decision = 'reject' AND jobs.id <> $2"
        " AND (tasks.id = $1 OR (tasks.policy_name = asked.policy_name"
        " AND COALESCE(tasks.brief_json, '') = COALESCE(asked.brief_json, '')"
        " AND EXISTS (" DIGESTS_OF("$1") " INTERSECT " DIGESTS_OF(
            "tasks.id") ")))"
                        " ORDER BY votes.created_at DESC LIMIT $3",
        job->task, job->id, REFUSALS_SHOWN);
}

static json_t *compare_plans(const struct job *before, const struct job *after)
{
    AUTO_BUFFER struct buffer earlier = buffer_new(PLAN_SHOWN_MAX_BYTES);
    AUTO_BUFFER struct buffer later = buffer_new(PLAN_SHOWN_MAX_BYTES);

    plan_write_out(json_object_get(before->source, "plan"), &earlier);
    plan_write_out(json_object_get(after->source, "plan"), &later);
    return earlier.failed || later.failed
               ? NULL
               : lines_compare(buffer_text(&earlier), buffer_text(&later));
}

static bool add_file(json_t *files, const char *name, const char *change, struct error *err)
{
    return json_push(files, json_pack("{ss ss}", "name", name, "change", change), err);
}

static bool compare_files(const struct job *before, const struct job *after, json_t *files,
                          struct error *err)
{
    AUTO_JSON json_t *unmatched = json_object();
    const char *name;
    json_t *file;
    size_t i;

    json_array_foreach (json_object_get(before->verdict, "files"), i, file)
        if (!json_put(unmatched, json_get_text(file, "name"), json_incref(file), err))
            return false;
    json_array_foreach (json_object_get(after->verdict, "files"), i, file) {
        const json_t *earlier = json_object_get(unmatched, name = json_get_text(file, "name"));
        bool is_same =
            json_equal(json_object_get(earlier, "digest"), json_object_get(file, "digest"));

        if (!add_file(files, name, !earlier ? "new" : is_same ? "unchanged" : "altered", err))
            return false;
        json_object_del(unmatched, name);
    }
    json_object_foreach (unmatched, name, file)
        if (!add_file(files, name, "gone", err))
            return false;
    return true;
}

static bool add_changes(struct db *db, const char *refused, const struct job *job, json_t *view,
                        struct error *err)
{
    AUTO_JSON json_t *files = json_array();
    AUTO_JOB struct job before = {0};

    if (!job_load(db, refused, &before, err))
        return false;
    return !json_is_object(before.verdict) ||
           (compare_files(&before, job, files, err) &&
            json_put(view, "changes",
                     json_pack("{ss so so sO}", "job", refused, "plan", compare_plans(&before, job),
                               "code",
                               lines_compare(json_get_text(before.source, "code"),
                                             json_get_text(job->source, "code")),
                               "files", files),
                     err));
}

bool refusals_add(struct db *db, const struct principal *caller, const struct approval_case *found,
                  json_t *view, struct error *err)
{
    AUTO_JSON json_t *refusals = json_array();
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    if (found->is_held && !find(db, &found->record, &rows, err))
        return false;
    json_array_foreach (rows, i, row) {
        AUTO_TASK struct task task = {0};

        if (!task_load_terms(db, json_get_text(row, "task"), &task, err) ||
            !json_put(row, "is_same_task", json_boolean(!strcmp(task.id, found->task.id)), err) ||
            (may_approve(&task, caller) && !json_push(refusals, json_incref(row), err)))
            return false;
        json_object_del(row, "task");
    }
    const char *latest = json_get_text(json_array_get(refusals, 0), "job");

    return json_put(view, "refusals", json_incref(refusals), err) &&
           (!latest || add_changes(db, latest, &found->record, view, err));
}
