#include "compliance/history/filters.h"

#include <ctype.h>
#include <utf8proc.h>

#include "flow/access.h"
#include "flow/releases/release.h"

const char *filter_text(const struct search *search, const char *name)
{
    const char *text = json_get_text(search->filters, name);

    return text ? text : "";
}

static bool is_input_id(const char *text)
{
    struct slice rest = slice_text(text);

    return slice_strip_prefix(&rest, SLICE("in_")) && rest.len == 32 &&
           strspn((const char *)rest.ptr, "0123456789abcdef") == rest.len;
}

bool filters_test_a_guess(const struct search *search)
{
    const char *input = filter_text(search, "input");

    return filter_text(search, "digest")[0] ||
           (input[0] && !is_input_id(input) && !json_array_size(search->exports));
}

/* One step through the index for each type, however long the log is. */
bool filters_list_types(struct db *db, const char *tenant, json_t **out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "WITH RECURSIVE types (name) AS (SELECT MIN(type) FROM audit_details WHERE log = $1"
                " UNION ALL SELECT (SELECT MIN(type) FROM audit_details"
                " WHERE log = $1 AND type > types.name) FROM types WHERE name IS NOT NULL)"
                " SELECT name FROM types WHERE name IS NOT NULL",
                tenant))
        return false;
    *out = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!json_push(*out, json_incref(json_object_get(json_array_get(rows, i), "name")), err))
            return false;
    return true;
}

/* "Downloaded, Link renewed" becomes ",downloaded,link-renewed,". */
static bool resolve_types(struct db *db, struct search *search, struct error *err)
{
    struct slice rest = slice_text(filter_text(search, "type")), typed;
    AUTO_BUFFER struct buffer list = buffer_new(2 * rest.len + 2);
    AUTO_JSON json_t *known = NULL;

    if (!rest.len)
        return true;
    if (!filters_list_types(db, search->caller.tenant, &known, err))
        return false;
    buffer_add_byte(&list, ',');
    while (rest.len) {
        size_t start = list.len;

        slice_split(&rest, ',', &typed);
        typed = slice_trim(typed);
        for (size_t i = 0; i < typed.len; i++)
            buffer_add_byte(&list, typed.ptr[i] == ' ' ? '-' : (uint8_t)tolower(typed.ptr[i]));
        const char *type = buffer_text(&list) + start;

        if (typed.len && !json_array_has_text(known, type) &&
            !json_push(search->notices, json_sprintf("This log has no event of type \"%s\".", type),
                       err))
            return false;
        buffer_add_byte(&list, ',');
    }
    return buffer_ok(&list, err) &&
           json_put(search->resolved, "types", json_string(buffer_text(&list)), err);
}

static bool resolve_person(struct db *db, struct search *search, struct error *err)
{
    const char *typed = filter_text(search, "person"), *name = typed;
    AUTO_JSON json_t *users = NULL;

    if (!typed[0])
        return true;
    if (!db_all(db, &users, err,
                "SELECT name FROM users WHERE tenant = $1 AND LOWER($2) IN (LOWER(name),"
                " LOWER(email)) ORDER BY name = $2 DESC, name LIMIT 2",
                search->caller.tenant, typed))
        return false;
    const char *second = json_get_text(json_array_get(users, 1), "name");

    if (json_array_size(users))
        name = json_get_text(json_array_get(users, 0), "name");
    if (second && strcmp(name, typed) != 0)
        return fail_as(err, ERROR_INVALID, "\"person\" could be %s or %s", name, second);
    return json_put(search->resolved, "person", json_string(name), err) &&
           (json_array_size(users) || typed[0] == '(' ||
            json_push(search->notices, json_sprintf("No user is called \"%s\".", typed), err));
}

static char *fold(const char *text)
{
    return (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
}

static bool add_export(struct db *db, struct search *search, const char *id, struct error *err)
{
    AUTO_JSON json_t *input = NULL;

    if (!db_one(db, &input, err,
                "SELECT inputs.id, inputs.name, users.name AS uploader, inputs.created_at,"
                " terms_json FROM inputs JOIN users ON users.id = uploader"
                " WHERE inputs.id = $1 AND inputs.tenant = $2",
                id, search->caller.tenant))
        return false;
    if (!input || !is_cleared_for_input(input, &search->caller))
        return true;
    if (json_array_size(search->exports) == SEARCH_MAX_EXPORTS)
        return fail_as(err, ERROR_INVALID,
                       "more than %d exports have that in their name. Give \"input\" more of the "
                       "name, or an id",
                       SEARCH_MAX_EXPORTS);
    json_object_del(input, "terms");
    return json_push(search->exports, json_incref(input), err);
}

static bool find_exports(struct db *db, struct search *search, const char *typed, struct error *err)
{
    AUTO_FREE char *wanted = fold(typed);
    AUTO_JSON json_t *inputs = NULL;
    json_t *input;
    size_t i;

    if (!db_all(db, &inputs, err,
                "SELECT id, name FROM inputs WHERE tenant = $1 ORDER BY created_at DESC",
                search->caller.tenant))
        return false;
    json_array_foreach (inputs, i, input) {
        AUTO_FREE char *name = fold(json_get_text(input, "name"));

        if (!name || !wanted)
            return fail_memory(err);
        if (strstr(name, wanted) && !add_export(db, search, json_get_text(input, "id"), err))
            return false;
    }
    return json_array_size(search->exports) ||
           json_push(
               search->notices,
               json_sprintf("No export that you are cleared for has \"%s\" in its name.", typed),
               err);
}

/* An id or a digest stands for itself. Anything else is part of a name. */
static bool resolve_input(struct db *db, struct search *search, struct error *err)
{
    const char *typed = filter_text(search, "input");
    AUTO_BUFFER struct buffer list = buffer_new(MIB);
    json_t *export;
    size_t i;

    if (!typed[0])
        return true;
    if (is_input_id(typed) || slice_starts_with(slice_text(typed), SLICE("sha256:")))
        return add_export(db, search, typed, err) &&
               json_put(search->resolved, "inputs", json_string(typed), err);
    if (!find_exports(db, search, typed, err))
        return false;
    json_array_foreach (search->exports, i, export)
        buffer_printf(&list, "%-" SEARCH_NAME_WIDTH "s", json_get_text(export, "id"));
    search->is_done = list.len == 0;
    return buffer_ok(&list, err) &&
           json_put(search->resolved, "inputs", json_string(buffer_text(&list)), err);
}

static bool resolve_job(struct db *db, struct search *search, struct error *err)
{
    const char *typed = filter_text(search, "job");
    AUTO_JSON json_t *job = NULL;

    return !typed[0] ||
           (job_behind(db, search->caller.tenant, typed, &job, err) &&
            (job ? json_put(search->resolved, "job", json_incref(json_object_get(job, "id")), err)
                 : json_put(search->resolved, "job", json_string(typed), err) &&
                       json_push(search->notices,
                                 json_sprintf("No job or release has the id \"%s\".", typed),
                                 err)));
}

static bool note_clearance(struct search *search, struct error *err)
{
    const struct principal *caller = &search->caller;
    const char *input = filter_text(search, "input");

    if (!filter_text(search, "digest")[0] && (!input[0] || is_input_id(input)))
        return true;
    return (caller->clearance == CLASS_RESTRICTED ||
            json_push(search->notices,
                      json_sprintf("You are cleared for %s. A search by name or digest passes over "
                                   "anything above that, and does not say whether there is any.",
                                   classification_names[caller->clearance]),
                      err)) &&
           (!(caller->roles & ROLE_REQUESTER) || !filters_test_a_guess(search) ||
            json_push(search->notices,
                      json_string("A search by digest passes over your own tasks, unless you are a "
                                  "reader of their inputs."),
                      err));
}

bool filters_resolve(struct db *db, struct search *search, struct error *err)
{
    search->resolved = json_object();
    search->exports = json_array();
    search->notices = json_array();
    return resolve_types(db, search, err) && resolve_person(db, search, err) &&
           resolve_input(db, search, err) && resolve_job(db, search, err) &&
           note_clearance(search, err);
}
