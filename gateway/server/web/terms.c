/* One input: its terms and what was made from it. New uploads' terms have the same form.
 *
 * The form sends each value beside the one that it showed, and only the difference is applied. So a
 * page that was left open cannot undo what another owner has done meanwhile. */
#include "flow/tasks/terms.h"

#include <stdio.h>

#include "compliance/history/uses.h"
#include "flow/access.h"
#include "flow/inputs/input.h"
#include "server/web/listing.h"
#include "server/web/pages.h"
#include "state/catalog/proposal.h"

static const struct list {
    const char *key, *shown_key, *label;
} lists[] = {
    {"users", "shown.users", "People who may use it"},
    {"groups", "shown.groups", "Groups that may use it"},
    {"readers", "shown.readers", "People who may read its rows"},
    {"reader_groups", "shown.reader_groups", "Groups that may read its rows"},
    {"policies", "shown.policies", "Policies that it may be used under"},
};

static json_t *joined(const json_t *names)
{
    AUTO_BUFFER struct buffer text = buffer_new(16 * MIB);

    for (size_t i = 0; i < json_array_size(names); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
    return text.failed ? NULL : json_string(buffer_text(&text));
}

/* What a refused form had in this field, or else `stored`. */
static json_t *as_sent(const struct exchange *exchange, const char *field, json_t *stored)
{
    json_t *sent = json_object_get(exchange->json, field);

    return sent ? sent : stored;
}

/* For terms-form.html. */
static bool add_form(const struct exchange *exchange, const json_t *terms, json_t *values,
                     struct error *err)
{
    json_t *class = json_object_get(terms, "classification");
    AUTO_JSON json_t *form = json_pack("{s[] s[] sO}", "lists", "classes", "shown",
                                       as_sent(exchange, "shown.classification", class));

    for (const struct list *list = lists; list < lists + COUNT(lists); list++) {
        AUTO_JSON json_t *names = joined(json_object_get(terms, list->key));

        if (!json_push(json_object_get(form, "lists"),
                       json_pack("{ss ss sO sO}", "key", list->key, "label", list->label, "value",
                                 as_sent(exchange, list->key, names), "shown",
                                 as_sent(exchange, list->shown_key, names)),
                       err))
            return false;
    }
    for (const char *const *name = classification_names; *name; name++)
        if (!json_push(json_object_get(form, "classes"),
                       json_pack("{ss sb}", "word", *name, "is_chosen",
                                 json_text_is(as_sent(exchange, "classification", class), *name)),
                       err))
            return false;
    return json_put(values, "form", TAKE(form), err);
}

/* The names in a field, as an object's keys. */
static bool read_names(const char *text, json_t *names, struct error *err)
{
    static const char separators[] = ",; \t\r\n";

    while (*(text += strspn(text, separators))) {
        size_t len = strcspn(text, separators);

        if (json_object_setn_new(names, text, len, json_true()) != 0)
            return fail_memory(err);
        text += len;
    }
    return true;
}

/* Puts the names that are in `these` and not in `those` into `edits`, under `key`. */
static bool add_edit(json_t *edits, const char *key, json_t *these, const json_t *those,
                     struct error *err)
{
    AUTO_JSON json_t *names = json_array();
    const char *name;
    json_t *value;

    json_object_foreach (these, name, value) {
        if (!name_is_valid(name))
            return fail_as(err, ERROR_INVALID, "\"%.64s\" is no name. A name is " NAME_RULE, name);
        if (!json_object_get(those, name) && !json_push(names, json_string(name), err))
            return false;
    }
    return json_put(edits, key, TAKE(names), err);
}

static bool read_change(const struct exchange *exchange, json_t **out, struct error *err)
{
    const char *class = page_field(exchange, "classification");

    *out = json_pack("{s{} s{} ss*}", "add", "remove", "classification",
                     strcmp(class, page_field(exchange, "shown.classification")) ? class : NULL);
    for (const struct list *list = lists; list < lists + COUNT(lists); list++) {
        AUTO_JSON json_t *shown = json_object();
        AUTO_JSON json_t *sent = json_object();

        if (!read_names(page_field(exchange, list->shown_key), shown, err) ||
            !read_names(page_field(exchange, list->key), sent, err) ||
            !add_edit(json_object_get(*out, "add"), list->key, sent, shown, err) ||
            !add_edit(json_object_get(*out, "remove"), list->key, shown, sent, err))
            return false;
    }
    return true;
}

/* `problem` is why the form was refused, or NULL. */
static bool respond(struct exchange *exchange, struct view view, json_t *values,
                    const struct error *problem, struct error *err)
{
    view.status = problem ? status_for(problem->kind) : 0;
    return add_form(exchange, json_object_get(values, "terms"), values, err) &&
           (!problem || json_put(values, "problem", page_sentence(problem->text), err)) &&
           page_respond(exchange, &view, json_incref(values), err);
}

static bool add_uses(struct db *db, const struct exchange *exchange, json_t *input,
                     struct error *err)
{
    const char *id = json_get_text(input, "id");
    char path[sizeof "/inputs/" + sizeof(struct id)];
    AUTO_JSON json_t *rows = NULL;
    struct page page;

    snprintf(path, sizeof path, "/inputs/%s", id);
    return listing_begin(exchange, &page, err) &&
           uses_of_input(db, &exchange->caller, id, &page, &rows, err) &&
           json_put(input, "rows", TAKE(rows), err) &&
           json_put(input, "listing", listing_links(exchange, path, &page), err);
}

static bool show_input(struct exchange *exchange, const struct error *problem, struct error *err)
{
    const struct principal *user = &exchange->caller;
    AUTO_JSON json_t *input = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !input_find(db, user, exchange->params[0], &input, err))
        return false;
    bool may_change = may_change_terms(input, user, json_object_get(input, "terms"));

    return json_put(input, "may_read", json_boolean(may_read_input(input, user)), err) &&
           json_put(input, "may_change", json_boolean(may_change), err) &&
           (!(user->roles & ROLE_OWNER) || add_uses(db, exchange, input, err)) &&
           respond(exchange, (struct view){"input.html", "Input", "/inputs", 0}, input, problem,
                   err);
}

static bool show_defaults(struct exchange *exchange, const struct error *problem, struct error *err)
{
    AUTO_JSON json_t *values = json_object();
    AUTO_JSON json_t *terms = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(exchange->gateway->store, &db, err) &&
           input_defaults(db, exchange->caller.tenant, &terms, err) &&
           json_put(values, "terms", TAKE(terms), err) &&
           respond(exchange, (struct view){"defaults.html", "New uploads", "/inputs", 0}, values,
                   problem, err);
}

bool web_input(struct exchange *exchange, struct error *err)
{
    return show_input(exchange, NULL, err);
}

bool web_defaults(struct exchange *exchange, struct error *err)
{
    return show_defaults(exchange, NULL, err);
}

/* Of an input, or with no `id`, of new uploads. */
static bool change_terms(struct exchange *exchange, const char *id, struct error *err)
{
    const struct principal *user = &exchange->caller;
    AUTO_JSON json_t *change = NULL;
    AUTO_JSON json_t *answer = NULL;
    AUTO_DB struct db *db = NULL;

    if (!read_change(exchange, &change, err) || !db_begin(exchange->gateway->store, &db, err) ||
        !(id ? input_change_terms(db, user, id, change, &answer, err)
             : input_change_defaults(db, user, change, &answer, err)) ||
        !db_commit(db, err))
        return false;
    if (is_proposal(answer))
        return page_redirect(exchange, "/proposals/%s", json_get_text(answer, "proposal"));
    return page_redirect(exchange, "/inputs/%s", id ? json_get_text(answer, "id") : "defaults");
}

bool web_input_change(struct exchange *exchange, struct error *err)
{
    if (change_terms(exchange, exchange->params[0], err))
        return true;
    struct error problem = *err;

    return (problem.kind == ERROR_INVALID || problem.kind == ERROR_FORBIDDEN) &&
           show_input(exchange, &problem, err);
}

bool web_defaults_change(struct exchange *exchange, struct error *err)
{
    if (change_terms(exchange, NULL, err))
        return true;
    struct error problem = *err;

    return problem.kind == ERROR_INVALID && show_defaults(exchange, &problem, err);
}
