/* Legal holds, what is due for disposal, and disposal by hand. */
#include "compliance/history/access.h"
#include "compliance/retention/dispose.h"
#include "server/web/page.h"
#include "server/web/pages.h"

enum { COMING_ROWS = 25 };

static bool add_labels(struct db *db, const struct principal *caller, json_t *rows,
                       struct error *err)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (!subject_name(db, caller, json_get_text(row, "subject"), row, err))
            return false;
    return true;
}

/* One row for each part, whether or not a period has been set for it. */
static bool list_parts(struct db *db, const struct subject *subject, json_t *parts,
                       struct error *err)
{
    const char *const *names =
        subject->is_job ? NAMES("snapshot", "logs", "reports") : NAMES("input");
    AUTO_JSON json_t *planned = NULL;
    json_t *row;
    size_t i;

    if (!disposals_of(db, subject->id, &planned, err))
        return false;
    for (const char *const *name = names; *name; name++)
        if (!json_push(parts, json_pack("{ss}", "part", *name), err))
            return false;
    json_array_foreach (planned, i, row)
        if (json_array_set(parts, (size_t)names_find(names, json_get_text(row, "part")), row) != 0)
            return fail(err, "a disposal names an unknown part");
    return true;
}

static bool any_is_kept(const json_t *parts)
{
    for (size_t i = 0; i < json_array_size(parts); i++)
        if (!json_get_int(json_array_get(parts, i), "disposed_at"))
            return true;
    return false;
}

static bool show_subject(struct exchange *exchange, const char *id, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_JSON json_t *parts = json_array();
    AUTO_JSON json_t *holds = NULL;
    AUTO_DB struct db *db = NULL;
    struct subject subject;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !subject_find(db, caller->tenant, id, &subject, err) ||
        !list_parts(db, &subject, parts, err) || !holds_covering(db, id, &holds, err) ||
        !add_labels(db, caller, holds, err) || !reasons_withhold(db, caller, holds, "subject", err))
        return false;
    AUTO_JSON json_t *values =
        json_pack("{ss sb sb sO sO}", "subject", id, "is_job", subject.is_job, "is_kept",
                  any_is_kept(parts), "parts", parts, "holds", holds);

    return subject_name(db, caller, id, values, err) &&
           page_respond(exchange, &(struct view){"retained.html", "Retention", "/retention", 0},
                        TAKE(values), err);
}

bool web_retained(struct exchange *exchange, struct error *err)
{
    return show_subject(exchange, exchange->params[0], err);
}

bool web_retention(struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;
    AUTO_JSON json_t *coming = NULL;
    AUTO_JSON json_t *holds = NULL;
    AUTO_DB struct db *db = NULL;

    if (page_query(exchange, "subject")[0])
        return show_subject(exchange, page_query(exchange, "subject"), err);
    return db_connect(exchange->gateway->store, &db, err) &&
           hold_list(db, caller->tenant, &holds, err) && add_labels(db, caller, holds, err) &&
           reasons_withhold(db, caller, holds, "subject", err) &&
           disposals_coming(db, caller->tenant, COMING_ROWS, &coming, err) &&
           add_labels(db, caller, coming, err) &&
           page_respond(
               exchange, &(struct view){"retention.html", "Retention", "/retention", 0},
               json_pack("{sO sO si}", "holds", holds, "coming", coming, "most", COMING_ROWS), err);
}

bool web_dispose(struct exchange *exchange, struct error *err)
{
    const char *part = page_field(exchange, "part");
    struct disposal disposal = {{exchange->caller.tenant, .id = exchange->params[0]},
                                part[0] ? part : NULL,
                                exchange->caller.name,
                                page_field(exchange, "reason")};

    return dispose_now(exchange->gateway->store, disposal, err) &&
           page_redirect(exchange, "/retention/%s", disposal.subject.id);
}

typedef bool hold_act(struct db *db, const struct principal *caller, const char *id,
                      const char *reason, json_t **out, struct error *err);

static bool change_hold(struct exchange *exchange, hold_act *act, struct error *err)
{
    AUTO_JSON json_t *hold = NULL;
    AUTO_DB struct db *db = NULL;

    return db_begin(exchange->gateway->store, &db, err) &&
           act(db, &exchange->caller, exchange->params[0], page_field(exchange, "reason"), &hold,
               err) &&
           db_commit(db, err) &&
           page_redirect(exchange, "/retention/%s", json_get_text(hold, "subject"));
}

bool web_hold_place(struct exchange *exchange, struct error *err)
{
    return change_hold(exchange, hold_place, err);
}

bool web_hold_lift(struct exchange *exchange, struct error *err)
{
    return change_hold(exchange, hold_lift, err);
}
