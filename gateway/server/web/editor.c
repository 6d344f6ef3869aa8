/* Writing a policy. The form holds the draft, and nothing is stored until it is published. Only
 * workers read its text and its samples. */
#include "common/base/embed.h"
#include "compliance/history/trial.h"
#include "flow/authoring/changes.h"
#include "flow/authoring/draft.h"
#include "flow/authoring/lint.h"
#include "flow/authoring/sample.h"
#include "flow/authoring/spell.h"
#include "flow/inputs/input.h"
#include "flow/owners/consent.h"
#include "server/api/paging.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/policy_brief.h"
#include "state/catalog/catalog.h"
#include "state/node/log.h"
#include "state/users/safeguards.h"

extern const struct embedded_file shipped_policies[];

static struct slice line_of(struct slice text, uint64_t number)
{
    struct slice line = SLICE("");

    for (; number > 0 && text.len; number--)
        slice_split(&text, '\n', &line);
    slice_strip_suffix(&line, SLICE("\r"));
    return number ? SLICE("") : line;
}

/* {line, column, source, message}, from "policy:LINE:COLUMN: MESSAGE". Some faults have no line. */
static json_t *describe_fault(struct slice text, const struct error *fault)
{
    struct slice message = slice_text(fault->text), rest, part;
    uint64_t line = 0, column = 0;

    slice_strip_prefix(&message, SLICE(LINT_FILE ":"));
    rest = message;
    if (slice_split(&rest, ':', &part) && slice_to_u64(part, &line) &&
        slice_split(&rest, ':', &part) && slice_to_u64(part, &column))
        message = rest;
    return json_pack("{sI sI so so}", "line", (json_int_t)line, "column", (json_int_t)column,
                     "source", json_visible(line_of(text, line), KIB), "message",
                     json_visible(slice_trim(message), sizeof fault->text));
}

/* What publishing would do. */
static bool add_outlook(const struct exchange *exchange, const struct policy *draft, json_t *values,
                        struct error *err)
{
    const char *tenant = exchange->caller.tenant;
    AUTO_POLICY struct policy newest = {0};
    AUTO_JSON json_t *defaults = NULL;
    AUTO_JSON json_t *changes = NULL;
    AUTO_DB struct db *db = NULL;
    struct safeguards safeguards;
    uint64_t version = 0;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !safeguards_load(db, tenant, &safeguards, err) ||
        !input_defaults(db, tenant, &defaults, err) ||
        !json_put(values, "policy", policy_brief(draft, defaults), err) ||
        !json_put(values, "needs_consent", json_boolean(safeguards.second_owner), err))
        return false;
    if (!catalog_policy(db, tenant, draft->name, &version, &newest, err))
        return err->kind == ERROR_NOT_FOUND;
    return changes_between(newest.document, draft->document, &changes, err) &&
           json_put(values, "newest", json_integer((json_int_t)version), err) &&
           json_put(values, "changes", TAKE(changes), err);
}

/* One side of a replay's result, in words. */
static bool add_outcome(json_t *side, struct error *err)
{
    static const struct {
        const char *verdict, *words;
    } outcomes[] = {
        {"fail", "Rejected"},
        {"inputs_refused", "Its inputs are refused"},
        {"parameters_refused", "Its parameters are refused"},
        {"plan_refused", "Its plan is refused"},
        {"pass", "Passes"},
    };
    const char *words = "Could not be checked";

    for (size_t i = 0; i < COUNT(outcomes); i++)
        if (json_text_is(json_object_get(side, "verdict"), outcomes[i].verdict))
            words = outcomes[i].words;
    if (!json_text_is(json_object_get(side, "verdict"), "pass"))
        json_object_del(side, "approvals_needed");
    return !side || json_put(side, "outcome", json_string(words), err);
}

/* `cursor` is "" for the newest jobs. */
static bool add_trial(const struct exchange *exchange, const struct policy *draft,
                      const char *cursor, json_t *values, struct error *err)
{
    struct page page = {.before = INT64_MAX, .limit = TRIAL_JOBS};
    AUTO_JSON json_t *jobs = NULL;
    int tried = 0, changed = 0;
    json_t *job;
    size_t i;

    if (cursor[0] && !paging_read_cursor(slice_text(cursor), &page))
        return fail_as(err, ERROR_INVALID, "the form does not say which jobs to try");
    if (!trial_of_page(&(struct trial){exchange->gateway, &exchange->caller, draft}, &page, &jobs,
                       err))
        return false;
    json_array_foreach (jobs, i, job) {
        tried += !json_get_text(job, "skipped");
        changed += json_get_bool(job, "changed");
        if (!add_outcome(json_object_get(job, "recorded"), err) ||
            !add_outcome(json_object_get(job, "replayed"), err))
            return false;
    }
    return json_put(values, "trial",
                    json_pack("{sO si si ss?}", "jobs", jobs, "tried", tried, "differing", changed,
                              "older", page.has_next ? paging_cursor(&page).text : NULL),
                    err);
}

static bool publish(struct exchange *exchange, const struct policy *draft, struct error *err)
{
    AUTO_JSON json_t *answer = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin(exchange->gateway->store, &db, err) ||
        !policy_publish(db, &exchange->caller, draft, page_field(exchange, "allow")[0], &answer,
                        err) ||
        !db_commit(db, err))
        return false;
    if (is_proposal(answer))
        return page_redirect(exchange, "/proposals/%s", json_get_text(answer, "proposal"));
    return page_redirect(exchange, "/policies/%s", draft->name);
}

static bool act(struct exchange *exchange, const struct policy *draft, json_t *values,
                struct error *err)
{
    const char *cursor = json_get_text(exchange->json, "try");

    /* The button names the policy that its page was about. Another name is shown first. */
    if (strcmp(page_field(exchange, "publish"), draft->name) == 0)
        return publish(exchange, draft, err);
    return add_outlook(exchange, draft, values, err) &&
           (!cursor || add_trial(exchange, draft, cursor, values, err));
}

/* Whatever goes wrong, the page comes back with the text in it. */
static bool edit(struct exchange *exchange, struct slice text, struct error *err)
{
    struct view view = {"editor.html", "Write a policy", "/policies", 0};
    AUTO_JSON json_t *values = json_pack("{ss% sb}", "yaml", text.ptr, text.len, "allow",
                                         page_field(exchange, "allow")[0] != '\0');
    AUTO_POLICY struct policy draft = {0};
    struct error fault;
    bool is_valid = lint_text(&exchange->gateway->inspector, text, &draft, &fault);

    if (is_valid && act(exchange, &draft, values, &fault))
        return exchange->response.status == 303 || page_respond(exchange, &view, TAKE(values), err);
    view.status = status_for(fault.kind);
    if (view.status >= 500) {
        log_error("request-failed", &fault, json_pack("{ss}", "request_id", exchange->id.text));
        error_set(&fault, fault.kind,
                  "Lazaret could not finish this. Try again, or give its "
                  "operator the reference %s",
                  exchange->id.text);
    }
    return (!is_valid && fault.kind == ERROR_INVALID
                ? json_put(values, "fault", describe_fault(text, &fault), err)
                : json_put(values, "problem", page_sentence(fault.text), err)) &&
           page_respond(exchange, &view, TAKE(values), err);
}

static bool show_starts(struct exchange *exchange, struct error *err)
{
    AUTO_JSON json_t *names = json_array();

    for (const struct embedded_file *file = shipped_policies; file->name; file++)
        if (!json_push(names, json_string(file->name), err))
            return false;
    return page_respond(exchange,
                        &(struct view){"editor-start.html", "Write a policy", "/policies", 0},
                        json_pack("{sO}", "shipped", names), err);
}

static bool edit_published(struct exchange *exchange, struct reference from, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !catalog_policy(db, exchange->caller.tenant, from.name, &from.version, &policy, err))
        return false;
    db_release(&db);
    AUTO_JSON json_t *text = spell_value(policy.document);

    return (text || fail_memory(err)) && edit(exchange, slice_text(json_string_value(text)), err);
}

/* Starts from the file `shipped`, or `from` a published version. */
bool web_editor(struct exchange *exchange, struct error *err)
{
    const struct embedded_file *shipped =
        embedded_find(shipped_policies, page_query(exchange, "shipped"));
    struct reference from;

    if (shipped)
        return edit(exchange, shipped->bytes, err);
    if (reference_parse(page_query(exchange, "from"), &from))
        return edit_published(exchange, from, err);
    return show_starts(exchange, err);
}

bool web_editor_act(struct exchange *exchange, struct error *err)
{
    return edit(exchange, slice_text(page_field(exchange, "yaml")), err);
}

/* Answers with what a worker can tell of the file, which is gone when the request ends. */
bool web_editor_sample(struct exchange *exchange, struct error *err)
{
    const char *name = page_query(exchange, "name");
    AUTO_JSON json_t *samples = json_array();

    return input_check_name(name, err) &&
           sample_upload(&exchange->gateway->inspector,
                         strcmp(page_query(exchange, "as"), "inputs") == 0, name,
                         exchange->upload.fd, samples, err) &&
           respond_json(&exchange->response, 200, json_incref(json_array_get(samples, 0)), err);
}

/* A field holds a list of web_editor_sample's answers, and is no more trusted than they are. */
static bool read_samples(const struct exchange *exchange, const char *field, json_t **out,
                         struct error *err)
{
    if (!json_parse(slice_text(page_field(exchange, field)), out, err))
        return false;
    for (size_t i = 0; i < json_array_size(*out); i++)
        if (!json_get_text(json_array_get(*out, i), "name"))
            return fail_as(err, ERROR_INVALID, "a sample has no name. Choose the files again");
    return true;
}

bool web_editor_draft(struct exchange *exchange, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);
    AUTO_JSON json_t *outputs = NULL;
    AUTO_JSON json_t *inputs = NULL;

    return read_samples(exchange, "inputs", &inputs, err) &&
           read_samples(exchange, "outputs", &outputs, err) &&
           draft_policy(page_field(exchange, "name"), inputs, outputs, &text, err) &&
           edit(exchange, buffer_slice(&text), err);
}
