/* One job, for its task's requester: how far it has got, why it waits, and what it wrote. */
#include "flow/access.h"
#include "flow/jobs/cancel.h"
#include "flow/jobs/record.h"
#include "flow/jobs/view.h"
#include "flow/jobs/visibility.h"
#include "flow/releases/release.h"
#include "inspection/plan.h"
#include "server/api/handlers.h"
#include "server/web/facts.h"
#include "server/web/page.h"
#include "server/web/pages.h"

static const struct {
    const char *type, *text;
} event_labels[] = {
    {"admitted", "Submitted by the agent"},
    {"started", "Started"},
    {"stopped", "Stopped"},
    {"quarantined", "Kept in quarantine"},
    {"resumed", "Checks resumed"},
    {"inspected", "Files checked"},
    {"held", "Held for approval"},
    {"released", "Released to the recipients"},
    {"rejected", "Ended, with nothing released"},
    {"disposed", "Sandbox and workspace removed"},
};

/* Each is read, and so audited, only when it is asked for. */
static const struct {
    const char *name, *member;
    job_reader *read;
} records[] = {
    {"code", "source", job_read_code},
    {"logs", "logs", job_read_logs},
};

static bool label_events(json_t *events, struct error *err)
{
    json_t *event;
    size_t i;

    json_array_foreach (events, i, event)
        for (size_t j = 0; j < COUNT(event_labels); j++)
            if (json_text_is(json_object_get(event, "type"), event_labels[j].type) &&
                !json_put(event, "type", json_string(event_labels[j].text), err))
                return false;
    return true;
}

static bool add_record(struct exchange *exchange, json_t *values, struct error *err)
{
    for (size_t i = 0; i < COUNT(records); i++) {
        json_t *record;

        if (strcmp(page_query(exchange, "show"), records[i].name) == 0)
            return records[i].read(exchange->gateway, &exchange->caller, exchange->params[0],
                                   &record, err) &&
                   json_put(values, records[i].member, record, err);
    }
    return json_put(values, "is_overview", json_true(), err);
}

static bool add_progress(struct exchange *exchange, json_t *values, struct error *err)
{
    const char *release = json_get_text(values, "release");
    AUTO_TASK struct task task = {0};
    AUTO_JSON json_t *row = NULL;
    AUTO_JOB struct job job = {0};
    AUTO_DB struct db *db = NULL;
    struct viewer viewer;

    return db_connect(exchange->gateway->store, &db, err) &&
           viewer_identify(db, &exchange->caller, exchange->params[0], &task, &viewer, err) &&
           job_peek(db, exchange->params[0], &job, err) &&
           json_put(values, "has_log",
                    json_boolean(viewer.is_cleared && (job.stdout_blob || job.stderr_blob)), err) &&
           plan_apply(&task.policy, json_object_get(values, "plan"), err) &&
           facts_add_origin(&task, values, err) &&
           facts_add_plan(json_object_get(values, "plan"), values, err) &&
           json_put(values, "is_cleared", json_boolean(viewer.is_cleared), err) &&
           json_put(values, "may_read_code", json_boolean(may_read_code(&task, &exchange->caller)),
                    err) &&
           json_put(values, "classification",
                    json_string(classification_names[task.classification]), err) &&
           (!release || release_of_job(db, exchange->params[0], &row, err)) &&
           (!row || (json_put(row, "job", json_string(exchange->params[0]), err) &&
                     json_put(values, "delivery", TAKE(row), err)));
}

bool web_job(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *values = NULL;

    if (!job_view(exchange->gateway, &exchange->caller, exchange->params[0], NULL, &values, err))
        return false;
    json_t *events = json_object_get(values, "events");
    const char *reason = json_get_text(values, "reason");

    return add_progress(exchange, values, err) && add_record(exchange, values, err) &&
           json_put(values, "is", json_pack("{sb}", json_get_text(values, "status"), true), err) &&
           label_events(events, err) &&
           facts_label_checks(json_object_get(values, "findings"), "rule", err) &&
           facts_add_checks(json_object_get(values, "verdict"), values, err) &&
           json_put(values, "why", page_sentence(reason), err) &&
           json_put(values, "seen", json_integer((json_int_t)json_array_size(events)), err) &&
           page_respond(exchange, &(struct view){"job.html", "Job", "/tasks", 0}, TAKE(values),
                        err);
}

/* The number of events that the caller can see, which the page's script watches. */
bool web_job_progress(struct exchange *exchange, struct error *err)
{
    AUTO_VISIBLE_JOB struct visible_job visible = {0};
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    struct viewer viewer;

    return db_connect(exchange->gateway->store, &db, err) &&
           viewer_identify(db, &exchange->caller, exchange->params[0], &task, &viewer, err) &&
           visible_job_read(db, &viewer, exchange->params[0], &visible, err) &&
           respond_json(&exchange->response, 200,
                        json_pack("{sI}", "events", (json_int_t)json_array_size(visible.events)),
                        err);
}

bool web_job_cancel(struct exchange *exchange, struct error *err)
{
    const char *input = page_field(exchange, "input"); /* whose page an owner was on */
    bool may_follow;

    return job_cancel(exchange->gateway, &exchange->caller, exchange->params[0], &may_follow,
                      err) &&
           (name_is_valid(input) ? page_redirect(exchange, "/inputs/%s", input)
                                 : page_redirect(exchange, "/jobs/%s", exchange->params[0]));
}

bool web_job_revoke(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *release = NULL;
    AUTO_JSON json_t *revoked = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           release_of_job(db, exchange->params[0], &release, err) &&
           release_revoke(db, &exchange->caller, json_get_text(release, "id"),
                          page_field(exchange, "reason"), &revoked, err) &&
           db_commit(db, err) && page_redirect(exchange, "/jobs/%s", json_get_text(revoked, "job"));
}
