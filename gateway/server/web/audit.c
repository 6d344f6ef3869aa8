/* An auditor's search, one export's lineage, and one job's story. */
#include "compliance/history/filters.h"
#include "compliance/history/lineage.h"
#include "compliance/history/story.h"
#include "flow/authoring/spell.h"
#include "flow/jobs/status.h"
#include "server/api/paging.h"
#include "server/web/facts.h"
#include "server/web/listing.h"
#include "server/web/pages.h"
#include "state/catalog/catalog.h"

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

static json_t *list_statuses(const char *chosen)
{
    json_t *choices = json_array();

    for (const struct job_status *status = job_statuses; status->name; status++)
        if (json_array_append_new(choices, json_pack("{ss sb}", "name", status->name, "is_chosen",
                                                     status == job_status_find(chosen))))
            json_release(&choices);
    return choices;
}

/* The form has a box "type.NAME" for each type, and the search takes them as one list. */
static bool gather_types(const struct exchange *exchange, json_t *query, struct error *err)
{
    AUTO_BUFFER struct buffer list = buffer_new(2 * (size_t)TARGET_MAX_BYTES);
    const char *key;
    json_t *value;

    buffer_add_text(&list, page_query(exchange, "type"));
    json_object_foreach (exchange->target.query, key, value) {
        struct slice type = slice_text(key);

        if (slice_strip_prefix(&type, SLICE("type.")))
            buffer_printf(&list, "%s%.*s", list.len ? "," : "", SLICE_ARGS(type));
    }
    return buffer_ok(&list, err) && json_put(query, "type", json_string(buffer_text(&list)), err);
}

static bool add_types(struct db *db, const char *tenant, const char *chosen, json_t *values,
                      struct error *err)
{
    AUTO_JSON json_t *choices = json_array();
    AUTO_JSON json_t *types = NULL;
    json_t *type;
    size_t i;

    if (!filters_list_types(db, tenant, &types, err))
        return false;
    json_array_foreach (types, i, type) {
        bool is_chosen = false;

        for (struct slice rest = slice_text(chosen), one; rest.len && !is_chosen;) {
            slice_split(&rest, ',', &one);
            is_chosen = slice_equal_nocase(slice_trim(one), slice_text(json_string_value(type)));
        }
        if (!json_push(choices, json_pack("{sO sb}", "name", type, "is_chosen", is_chosen), err))
            return false;
    }
    return json_put(values, "types", TAKE(choices), err);
}

static bool add_results(struct exchange *exchange, struct db *db, struct search *search,
                        json_t *values, struct error *err)
{
    AUTO_BUFFER struct buffer query = buffer_new(4 * (size_t)TARGET_MAX_BYTES);
    AUTO_JSON json_t *events = NULL;

    search_write_query(search, &query);
    return search_next(db, search, EVENTS_PER_PAGE, &events, err) && flatten_details(events, err) &&
           buffer_ok(&query, err) &&
           json_put(values, "results",
                    json_pack("{sO sO sO ss sI sb so* so*}", "events", events, "exports",
                              search->exports, "notices", search->notices, "query",
                              buffer_text(&query), "older",
                              (json_int_t)(search->is_done ? 0 : search->before), "has_newer",
                              page_query(exchange, "cursor")[0] != '\0', "first_at",
                              search->from > 0 ? json_integer(search->from) : NULL, "last_at",
                              search->until < INT64_MAX ? json_integer(search->until - 1) : NULL),
                    err);
}

/* A filter that cannot be read leaves the form as it was typed, under the reason. */
bool web_audit(struct exchange *exchange, struct error *err)
{
    struct view view = {"audit.html", "Audit log", "/audit", 0};
    AUTO_JSON json_t *query = json_copy(exchange->target.query);
    AUTO_JSON json_t *values = json_pack("{sO so}", "typed", query, "statuses",
                                         list_statuses(page_query(exchange, "status")));
    AUTO_SEARCH struct search search = {0};
    AUTO_DB struct db *db = NULL;

    if (!gather_types(exchange, query, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !add_types(db, exchange->caller.tenant, json_get_text(query, "type"), values, err))
        return false;
    if (search_open(db, &exchange->caller, query, &search, err))
        return add_results(exchange, db, &search, values, err) &&
               page_respond(exchange, &view, TAKE(values), err);
    view.status = status_for(err->kind);
    return err->kind == ERROR_INVALID &&
           json_put(values, "problem", page_sentence(err->text), err) &&
           page_respond(exchange, &view, TAKE(values), err);
}

bool web_audit_export(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *export = NULL;
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    struct page page;

    if (!listing_begin(exchange, &page, err) || !db_connect(exchange->gateway->store, &db, err) ||
        !lineage_open(db, &exchange->caller, exchange->params[0], &export, err) ||
        !lineage_list(db, &exchange->caller, export, &page, &rows, err))
        return false;
    json_t *listing = json_pack("{so ss? sb}", "path",
                                json_sprintf("/audit/inputs/%s", json_get_text(export, "id")),
                                "older", page.has_next ? paging_cursor(&page).text : NULL,
                                "has_newer", page_query(exchange, "cursor")[0] != '\0');

    return page_respond(
        exchange, &(struct view){"audit-export.html", "Made from an export", "/audit", 0},
        json_pack("{sO sO so}", "export", export, "rows", rows, "listing", listing), err);
}

bool web_audit_policy(struct exchange *exchange, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_DB struct db *db = NULL;
    struct reference asked;

    if (!reference_parse(exchange->params[0], &asked))
        return fail_as(err, ERROR_NOT_FOUND, "a policy is named NAME@VERSION");
    if (!db_connect(exchange->gateway->store, &db, err) ||
        !catalog_policy(db, exchange->caller.tenant, asked.name, &asked.version, &policy, err))
        return false;
    return page_respond(exchange, &(struct view){"audit-policy.html", "Policy", "/audit", 0},
                        json_pack("{ss sI ss? so}", "name", policy.name, "version",
                                  (json_int_t)asked.version, "description", policy.description,
                                  "text", spell_value(policy.document)),
                        err);
}

/* The gateway's own reasons may quote the job's files, so only a person's is in the log. */
static bool add_outcome(json_t *story, struct error *err)
{
    const struct job_status *status = job_status_find(json_get_text(story, "status"));
    const char *reason = json_get_text(story, "revoked_reason");
    json_t *event;
    size_t i;

    json_array_foreach (json_object_get(story, "events"), i, event)
        if (json_text_is(json_object_get(event, "type"), "rejected"))
            reason = json_get_text(json_object_get(event, "details"), "reason");
    return json_put(
        story, "outcome",
        json_pack("{ss ss? sb}", "meaning", status->meaning, "reason", reason, status->name, true),
        err);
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

    return add_outcome(story, err) && flatten_details(json_object_get(story, "events"), err) &&
           facts_add_origin(&job_record.task, story, err) &&
           facts_add_checks(json_object_get(story, "facts"), story, err) &&
           json_put(receipt, json_get_text(receipt, "status"), json_true(), err) &&
           json_put(story, "classification", json_string(class), err) &&
           page_respond(exchange, &(struct view){"audit-story.html", "Story of a job", "/audit", 0},
                        TAKE(story), err);
}
