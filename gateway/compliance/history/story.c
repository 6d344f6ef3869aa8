#include "compliance/history/story.h"

#include "compliance/history/search.h"
#include "compliance/receipts/receipt.h"
#include "compliance/retention/dispose.h"
#include "flow/jobs/status.h"
#include "flow/lifecycle/statement.h"

enum { STORY_MAX_EVENTS = 1000 };

static const char *receipt_status(enum error_kind kind)
{
    return kind == ERROR_NOT_FOUND  ? "undecided"
           : kind == ERROR_GONE     ? "erased"
           : kind == ERROR_CONFLICT ? "damaged"
                                    : NULL;
}

static bool add_receipt(const struct gateway *gateway, const char *job, json_t *story,
                        struct error *err)
{
    AUTO_PROVEN struct proven proven = {0};
    AUTO_JSON json_t *receipt = NULL;

    if (!receipt_fetch(gateway, job, &receipt, &proven, err))
        return receipt_status(err->kind) &&
               json_put(
                   story, "receipt",
                   json_pack("{ss ss}", "status", receipt_status(err->kind), "problem", err->text),
                   err);
    json_object_del(proven.predicate, "salt");
    return json_put(story, "facts", json_incref(proven.predicate), err) &&
           json_put(story, "receipt",
                    json_pack("{ss sI ss}", "status", "verified", "position",
                              (json_int_t)proven.inclusion.index, "key",
                              digest_format(&proven.signer).text),
                    err);
}

static bool add_facts(struct db *db, const char *job, json_t *story, struct error *err)
{
    AUTO_JSON json_t *facts = NULL;

    if (json_object_get(story, "facts"))
        return true;
    if (!job_facts(db, job, &facts, err))
        return false;
    json_object_del(facts, "files"); /* the job named them, and nobody has let them out */
    return json_put(story, "facts", TAKE(facts), err);
}

static bool add_events(struct db *db, const struct principal *caller, const char *job,
                       json_t *story, struct error *err)
{
    AUTO_JSON json_t *query = json_pack("{ss}", "job", job);
    AUTO_JSON json_t *newest_first = NULL;
    AUTO_JSON json_t *events = json_array();
    AUTO_SEARCH struct search search = {0};

    if (!query)
        return fail_memory(err);
    if (!search_open(db, caller, query, &search, err) ||
        !search_next(db, &search, STORY_MAX_EVENTS, &newest_first, err))
        return false;
    for (size_t i = json_array_size(newest_first); i-- > 0;)
        if (!json_push(events, json_incref(json_array_get(newest_first, i)), err))
            return false;
    return json_put(story, "events", TAKE(events), err) &&
           json_put(story, "more_events", json_boolean(!search.is_done), err);
}

static bool add_afterlife(struct db *db, const struct job_record *job_record, json_t *story,
                          struct error *err)
{
    json_t *files, *links, *holds, *retention;

    return db_all(db, &files, err,
                  "SELECT name, size, digest FROM release_files WHERE release_id = $1"
                  " ORDER BY position",
                  job_record->release) &&
           json_put(story, "files", files, err) &&
           db_all(db, &links, err,
                  "SELECT name AS recipient, expires_at FROM links JOIN users"
                  " ON users.id = links.recipient WHERE release_id = $1 ORDER BY name",
                  job_record->release) &&
           json_put(story, "links", links, err) &&
           holds_covering(db, job_record->job, &holds, err) &&
           json_put(story, "holds", holds, err) &&
           disposals_of(db, job_record->job, &retention, err) &&
           json_put(story, "retention", retention, err);
}

/* Who was meant to get it, and the uploads as people know them. */
static bool add_order(struct db *db, const struct task *task, json_t *story, struct error *err)
{
    json_t *inputs, *recipients;

    return db_all(db, &inputs, err,
                  "SELECT task_inputs.name, inputs.id, inputs.name AS file, digest,"
                  " users.name AS uploader, inputs.created_at FROM task_inputs"
                  " JOIN inputs ON inputs.id = input JOIN users ON users.id = uploader"
                  " WHERE task = $1 ORDER BY task_inputs.name, file_number",
                  task->id) &&
           json_put(story, "inputs", inputs, err) && task_recipients(db, task, &recipients, err) &&
           json_put(story, "recipients", recipients, err);
}

bool story_tell(const struct gateway *gateway, const struct principal *caller,
                const struct job_record *job_record, json_t **out, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    *out = json_copy(job_record->row);
    return add_receipt(gateway, job_record->job, *out, err) &&
           db_connect(gateway->store, &db, err) && add_facts(db, job_record->job, *out, err) &&
           job_add_status(db, job_record->job, *out, err) &&
           add_order(db, &job_record->task, *out, err) &&
           add_afterlife(db, job_record, *out, err) &&
           reasons_withhold(db, caller, json_object_get(*out, "holds"), "subject", err) &&
           add_events(db, caller, job_record->job, *out, err);
}
