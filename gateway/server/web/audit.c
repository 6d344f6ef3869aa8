/* An auditor's search, and one job's story. */
#include "compliance/history/search.h"
#include "compliance/history/story.h"
#include "flow/jobs/status.h"
#include "server/web/page.h"
#include "server/web/pages.h"

enum { EVENTS_PER_PAGE = 50, DETAIL_MAX_BYTES = 2000 };

static json_t *as_text(const json_t *value)
{
    AUTO_BUFFER struct buffer text = buffer_new(16 * MIB);
    struct error ignored; /* NULL tells */

    if (json_is_string(value))
        return json_string(json_string_value(value));
    return json_write(value, &text, &ignored) ? json_visible(buffer_slice(&text), DETAIL_MAX_BYTES)
                                              : NULL;
}

/* An object as [{key, value}], which a template can walk. */
static json_t *as_pairs(json_t *object)
{
    json_t *pairs = json_array(), *value;
    const char *key;

    json_object_foreach (object, key, value)
        if (json_array_append_new(pairs, json_pack("{ss so}", "key", key, "value", as_text(value))))
            json_release(&pairs);
    return pairs;
}

static bool flatten_details(json_t *events, struct error *err)
{
    json_t *event;
    size_t i;

    json_array_foreach (events, i, event) {
        json_t *details = json_object_get(event, "details");

        if (!json_put(event, "has_details", json_boolean(json_object_size(details)), err) ||
            !json_put(event, "details", as_pairs(details), err))
            return false;
    }
    return true;
}

static bool add_statuses(struct db *db, json_t *events, struct error *err)
{
    json_t *event;
    size_t i;

    json_array_foreach (events, i, event)
        if (json_get_text(event, "outcome") &&
            !job_add_status(db, json_get_text(event, "job"), event, err))
            return false;
    return true;
}

static json_t *list_outcomes(const char *chosen)
{
    json_t *outcomes = json_array();

    for (const char *const *name = job_state_names; *name; name++)
        if (json_array_append_new(
                outcomes, json_pack("{ss sb}", "name", *name, "is_chosen", !strcmp(*name, chosen))))
            json_release(&outcomes);
    return outcomes;
}

static bool add_results(struct exchange *exchange, struct search *search, json_t *values,
                        struct error *err)
{
    AUTO_BUFFER struct buffer query = buffer_new(4 * (size_t)TARGET_MAX_BYTES);
    AUTO_JSON json_t *events = NULL;
    AUTO_DB struct db *db = NULL;

    search_write_query(search, &query);
    return db_connect(exchange->gateway->store, &db, err) &&
           search_next(db, search, EVENTS_PER_PAGE, &events, err) && flatten_details(events, err) &&
           add_statuses(db, events, err) && buffer_ok(&query, err) &&
           json_put(values, "results",
                    json_pack("{sO ss sI sb}", "events", events, "query", buffer_text(&query),
                              "older", (json_int_t)(search->is_done ? 0 : search->before),
                              "has_newer", page_query(exchange, "cursor")[0] != '\0'),
                    err);
}

/* A filter that cannot be read leaves the form as it was typed, under the reason. */
bool web_audit(struct exchange *exchange, struct error *err)
{
    struct view view = {"audit.html", "Audit log", "/audit", 0};
    AUTO_JSON json_t *values = json_pack("{sO so}", "typed", exchange->target.query, "outcomes",
                                         list_outcomes(page_query(exchange, "outcome")));
    AUTO_SEARCH struct search search = {0};

    if (search_begin(&exchange->caller, exchange->target.query, &search, err))
        return add_results(exchange, &search, values, err) &&
               page_respond(exchange, &view, TAKE(values), err);
    view.status = status_for(err->kind);
    return err->kind == ERROR_INVALID &&
           json_put(values, "problem", page_sentence(err->text), err) &&
           page_respond(exchange, &view, TAKE(values), err);
}

bool web_audit_story(struct exchange *exchange, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};
    AUTO_JSON json_t *story = NULL;

    if (!job_record_open(exchange->gateway->store, &exchange->caller, exchange->params[0],
                         ROLE_AUDITOR | ROLE_OWNER, &job_record, err) ||
        !story_tell(exchange->gateway, &exchange->caller, &job_record, &story, err))
        return false;
    json_t *receipt = json_object_get(story, "receipt");
    const char *class = classification_names[job_record.task.classification];

    return flatten_details(json_object_get(story, "events"), err) &&
           json_put(receipt, json_get_text(receipt, "status"), json_true(), err) &&
           json_put(story, "classification", json_string(class), err) &&
           page_respond(exchange, &(struct view){"audit-story.html", "Story of a job", "/audit", 0},
                        TAKE(story), err);
}
