#include "server/refusals.h"

#include <stdio.h>

#include "flow/releases/release.h"
#include "state/audit/audit.h"

#define ACTOR_ANONYMOUS "(anonymous)"

/* An agent has a share apart from its requester's, so that it cannot crowd that person out. */
static struct audit_event event_for(const struct principal *caller)
{
    if (!caller->roles)
        return (struct audit_event){OPERATOR_TENANT, "refused", ACTOR_ANONYMOUS, NULL};
    return (struct audit_event){caller->tenant, "refused",
                                caller->roles & ROLE_AGENT ? ACTOR_AGENT : caller->name, NULL};
}

static bool increment(json_t *object, const char *key, struct error *err)
{
    return json_put(object, key, json_integer(json_get_int(object, key) + 1), err);
}

static bool tally(struct refusals *refusals, const struct principal *caller, unsigned status,
                  bool *is_own_event, struct error *err)
{
    struct audit_event event = event_for(caller);
    char key[sizeof caller->user.text + sizeof caller->name], code[16];

    snprintf(key, sizeof key, "%s %s", caller->roles ? caller->user.text : "", event.actor);
    snprintf(code, sizeof code, "%u", status);
    if (!refusals->tallies)
        refusals->tallies = json_object();
    if (!json_object_get(refusals->tallies, key) &&
        !json_put(refusals->tallies, key,
                  json_pack("{ss ss s{}}", "log", event.tenant, "actor", event.actor, "statuses"),
                  err))
        return false;
    json_t *entry = json_object_get(refusals->tallies, key);

    *is_own_event = caller->roles && json_get_int(entry, "recorded") < REFUSALS_PER_WINDOW;
    return *is_own_event ? increment(entry, "recorded", err)
                         : increment(json_object_get(entry, "statuses"), code, err);
}

/* Only a plain name is kept: the path of some routes holds a secret, which is longer. */
static bool record(const struct exchange *exchange, unsigned status, struct error *err)
{
    const char *target = name_is_valid(exchange->params[0]) ? exchange->params[0] : NULL;
    const struct route *route = exchange->route;
    struct audit_event event = event_for(&exchange->caller);
    const char *task = exchange->caller.task.text;
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin_on(exchange->gateway->store, NULL, &db, err) ||
        !job_behind(db, event.tenant, target, &row, err))
        return false;
    event.job = json_get_text(row, "id");
    return audit_record(db, &event,
                        json_pack("{si so ss* ss* ss}", "status", (int)status, "route",
                                  json_sprintf("%s %s", route->method, route->pattern), "target",
                                  target, "task", task[0] ? task : NULL, "request_id",
                                  exchange->id.text),
                        err) &&
           db_commit(db, err);
}

bool refusals_note(struct refusals *refusals, const struct exchange *exchange,
                   const struct error *cause, struct error *err)
{
    unsigned status = status_for(cause->kind);
    bool is_own_event = false;

    if (status >= 500)
        return true;
    pthread_mutex_lock(&refusals->lock);
    bool counted = tally(refusals, &exchange->caller, status, &is_own_event, err);

    pthread_mutex_unlock(&refusals->lock);
    return counted && (!is_own_event || record(exchange, status, err));
}

static bool record_count(struct store *store, const json_t *entry, struct error *err)
{
    struct audit_event event = {json_get_text(entry, "log"), "refusals-counted",
                                json_get_text(entry, "actor"), NULL};
    json_t *statuses = json_object_get(entry, "statuses"), *count;
    AUTO_DB struct db *db = NULL;
    json_int_t total = 0;
    const char *status;

    json_object_foreach (statuses, status, count)
        total += json_integer_value(count);
    return total == 0 ||
           (db_begin_on(store, NULL, &db, err) &&
            audit_record(db, &event, json_pack("{sI sO}", "count", total, "statuses", statuses),
                         err) &&
            db_commit(db, err));
}

bool refusals_flush(struct refusals *refusals, struct store *store, struct error *err)
{
    bool all_recorded = true;
    const char *key;
    json_t *entry;

    pthread_mutex_lock(&refusals->lock);
    AUTO_JSON json_t *tallies = TAKE(refusals->tallies);

    pthread_mutex_unlock(&refusals->lock);
    json_object_foreach (tallies, key, entry)
        all_recorded &= record_count(store, entry, err);
    return all_recorded;
}
