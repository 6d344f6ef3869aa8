#include "flow/inputs/input.h"

#include "common/base/clock.h"
#include "common/base/utf8.h"
#include "common/policy/settings.h"
#include "flow/access.h"
#include "flow/lifecycle/dependencies.h"
#include "flow/tasks/terms.h"
#include "inspection/evidence.h"
#include "state/audit/audit.h"
#include "state/catalog/proposal.h"

enum { NAME_BYTES = 255 };

#define SELECT_INPUT                                                                               \
    "SELECT inputs.id, inputs.name, digest, size, terms_json, users.name AS uploader,"             \
    " (SELECT MAX(disposed_at) FROM disposals WHERE subject = inputs.id) AS removed_at,"           \
    " (SELECT MIN(r.created_at) FROM recalls r WHERE lifted_at IS NULL AND kind = "                \
    "'" DEPENDENCY_INPUT "'"                                                                       \
    " AND r.tenant IN ($1, '" OPERATOR_TENANT                                                      \
    "') AND " RECALLED_NAME("r.name") " = inputs.digest) AS recalled_at,"                          \
                                      " inputs.created_at FROM inputs JOIN users ON users.id = "   \
                                      "uploader WHERE inputs.tenant = $1"

bool input_is_usable(const json_t *row)
{
    return json_is_null(json_object_get(row, "removed_at")) &&
           json_is_null(json_object_get(row, "recalled_at"));
}

bool input_check_name(const char *name, struct error *err)
{
    struct slice text = slice_text(name);

    if (text.len == 0)
        return fail_as(err, ERROR_INVALID, "the upload needs a name: add ?name=FILE");
    if (text.len > NAME_BYTES || !utf8_is_plain_line(text))
        return fail_as(err, ERROR_INVALID,
                       "the name must be at most %d bytes of UTF-8, with no control character",
                       NAME_BYTES);
    return true;
}

bool input_defaults(struct db *db, const char *tenant, json_t **terms, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT input_defaults_json FROM tenants WHERE name = $1", tenant))
        return false;
    *terms = json_incref(json_object_get(row, "input_defaults"));
    return json_object_size(*terms) > 0 ||
           fail_as(err, ERROR_FORBIDDEN, "the tenant %s holds no inputs", tenant);
}

bool input_set_defaults(struct db *db, const struct principal *owner, json_t *terms,
                        struct error *err)
{
    struct audit_event event = {owner->tenant, "input-defaults-changed", owner->name, NULL};

    return db_run(db, err, "UPDATE tenants SET input_defaults_json = $2 WHERE name = $1",
                  owner->tenant, terms) &&
           audit_record(db, &event, json_pack("{sO}", "terms", terms), err);
}

/* `*out` is NULL if the change needs nobody else. */
static bool propose_if_looser(struct db *db, const struct principal *owner, struct proposal change,
                              json_t **out, struct error *err)
{
    *out = NULL;
    return !terms_are_looser(change.before, change.after) ||
           proposal_make(db, owner, &change, out, err);
}

bool input_change_defaults(struct db *db, const struct principal *owner, json_t *change,
                           json_t **terms, struct error *err)
{
    AUTO_JSON json_t *before = NULL;
    AUTO_JSON json_t *after = NULL;

    if (!input_defaults(db, owner->tenant, &before, err) ||
        !terms_apply(before, change, &after, err) ||
        !propose_if_looser(
            db, owner, (struct proposal){PROPOSAL_DEFAULTS, owner->tenant, before, .after = after},
            terms, err))
        return false;
    return *terms || input_set_defaults(db, owner, *terms = TAKE(after), err);
}

bool input_create(struct db *db, const struct principal *uploader, const char *name,
                  const struct blob *blob, json_t **row, struct error *err)
{
    struct audit_event event = {uploader->tenant, "input-uploaded", uploader->name, NULL};
    AUTO_JSON json_t *terms = NULL;
    struct id id;

    return input_check_name(name, err) && id_new("in", &id, err) &&
           input_defaults(db, uploader->tenant, &terms, err) && blob_record(db, blob, err) &&
           db_run(db, err,
                  "INSERT INTO inputs (id, tenant, name, digest, size, terms_json, uploader,"
                  " created_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                  id.text, uploader->tenant, name, blob->name.text, (int64_t)blob->size, terms,
                  uploader->user.text, clock_now()) &&
           audit_record(db, &event,
                        json_pack("{ss ss ss sO}", "input", id.text, "name", name, "digest",
                                  blob->name.text, "terms", terms),
                        err) &&
           input_find(db, uploader, id.text, row, err);
}

bool input_find(struct db *db, const struct principal *caller, const char *id, json_t **row,
                struct error *err)
{
    AUTO_JSON json_t *found = NULL;

    if (!db_one(db, &found, err, SELECT_INPUT " AND inputs.id = $2", caller->tenant, id))
        return false;
    if (!found || !may_see_input(found, caller))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such input, or it is not yours to use");
    *row = TAKE(found);
    return true;
}

/* Reads on until the page is full, so that a cursor never names an input that the caller may not
 * see. */
bool input_list(struct db *db, const struct principal *caller, struct page *page, json_t **rows,
                struct error *err)
{
    struct page scan = {page->before, page->before_id, PAGE_MAX, true};
    json_t *row;
    size_t i;

    *rows = json_array();
    while (scan.has_next && json_array_size(*rows) <= (size_t)page->limit) {
        AUTO_JSON json_t *batch = NULL;

        if (!db_all(db, &batch, err,
                    SELECT_INPUT " AND (inputs.created_at, inputs.id) < ($2, $3)"
                                 " ORDER BY inputs.created_at DESC, inputs.id DESC LIMIT $4",
                    caller->tenant, scan.before, scan.before_id.text, scan.limit + 1))
            return false;
        page_trim(&scan, batch);
        json_array_foreach (batch, i, row)
            if (json_array_size(*rows) <= (size_t)page->limit && may_see_input(row, caller) &&
                !json_push(*rows, json_incref(row), err))
                return false;
    }
    page_trim(page, *rows);
    return true;
}

bool input_authorize(struct db *db, const struct principal *user, const char *id,
                     const char *policy, json_t **row, struct error *err)
{
    AUTO_JSON json_t *found = NULL;

    if (!input_find(db, user, id, &found, err) || !may_use_input(found, user, policy, err))
        return false;
    AUTO_JSON json_t *settled = NULL;

    if (!db_one(db, &settled, err, "SELECT settings_json, settings_by FROM inputs WHERE id = $1",
                id))
        return false;
    if (json_object_update(found, settled) != 0)
        return fail_memory(err);
    *row = TAKE(found);
    return true;
}

static bool find_readable(struct db *db, const struct principal *caller, const char *id,
                          struct error *err)
{
    AUTO_JSON json_t *found = NULL;

    return input_find(db, caller, id, &found, err) &&
           (may_read_input(found, caller) ||
            fail_as(
                err, ERROR_FORBIDDEN,
                "only a reader of an input can see or say how it is read. Ask %s, who uploaded it",
                json_get_text(found, "uploader")));
}

bool input_settings(struct db *db, const struct principal *caller, const char *id, json_t **out,
                    struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!find_readable(db, caller, id, err) ||
        !db_one(db, &row, err,
                "SELECT COALESCE(settings_json, '{}') AS settings_json FROM inputs WHERE id = $1",
                id))
        return false;
    *out = json_incref(json_object_get(row, "settings"));
    return true;
}

bool input_change_settings(struct db *db, const struct principal *caller, const char *id,
                           json_t *settings, struct error *err)
{
    struct audit_event event = {caller->tenant, "input-settings-changed", caller->name, NULL};

    return find_readable(db, caller, id, err) && dependencies_check_input(db, id, err) &&
           settings_check(settings, NULL, err) &&
           db_run(db, err, "UPDATE inputs SET settings_json = $2, settings_by = $3 WHERE id = $1",
                  id, settings, caller->name) &&
           audit_record(db, &event,
                        json_pack("{ss so}", "input", id, "settings", settings_on_record(settings)),
                        err);
}

bool input_set_terms(struct db *db, const struct principal *caller, const char *id, json_t *terms,
                     struct error *err)
{
    struct audit_event event = {caller->tenant, "input-terms-changed", caller->name, NULL};

    return db_run(db, err, "UPDATE inputs SET terms_json = $2 WHERE id = $1", id, terms) &&
           audit_record(db, &event, json_pack("{ss sO}", "input", id, "terms", terms), err);
}

bool input_change_terms(struct db *db, const struct principal *caller, const char *id,
                        json_t *change, json_t **row, struct error *err)
{
    AUTO_JSON json_t *input = NULL;
    AUTO_JSON json_t *after = NULL;

    if (!input_find(db, caller, id, &input, err))
        return false;
    json_t *before = json_object_get(input, "terms");

    if (!terms_apply(before, change, &after, err))
        return false;
    if (!may_change_terms(input, caller, after))
        return fail_as(err, ERROR_FORBIDDEN,
                       "an input's uploader can tighten its terms, and only a data owner can "
                       "loosen them");
    if (!propose_if_looser(db, caller,
                           (struct proposal){PROPOSAL_TERMS, id, before, .after = after}, row, err))
        return false;
    return *row || (input_set_terms(db, caller, id, after, err) &&
                    json_put(*row = TAKE(input), "terms", TAKE(after), err));
}
