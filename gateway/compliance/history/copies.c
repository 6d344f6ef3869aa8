#include "compliance/history/copies.h"

#include <sys/param.h>

/* `seen` finds the entry of `downloads` for one person, way and file. */
static bool count_download(const json_t *event, bool with_names, json_t *seen, json_t *downloads,
                           struct error *err)
{
    const json_t *details = json_object_get(json_object_get(event, "opening"), "details");
    AUTO_JSON json_t *fresh = json_pack("{ss ss ss?}", "person", json_get_text(event, "actor"),
                                        "how", json_get_text(event, "type"), "file",
                                        with_names ? json_get_text(details, "name") : NULL);
    AUTO_BUFFER struct buffer key = buffer_new(64 * KIB);
    json_t *at = json_object_get(event, "at");

    if (!json_write(fresh, &key, err))
        return false;
    if (!json_object_get(seen, buffer_text(&key)) &&
        !(json_put(fresh, "first_at", json_incref(at), err) &&
          json_put(seen, buffer_text(&key), json_incref(fresh), err) &&
          json_push(downloads, json_incref(fresh), err)))
        return false;
    json_t *entry = json_object_get(seen, buffer_text(&key));

    return json_put(entry, "last_at", json_incref(at), err) &&
           json_put(entry, "times", json_integer(json_get_int(entry, "times") + 1), err);
}

static bool count_downloads(const json_t *events, bool with_names, json_t **out, struct error *err)
{
    AUTO_JSON json_t *downloads = json_array();
    AUTO_JSON json_t *seen = json_object();

    for (size_t i = 0; i < json_array_size(events); i++)
        if (!count_download(json_array_get(events, i), with_names, seen, downloads, err))
            return false;
    *out = TAKE(downloads);
    return true;
}

bool copies_of_job(struct db *db, const char *job, bool with_names, json_t **out, struct error *err)
{
    AUTO_JSON json_t *events = NULL;

    return db_all(db, &events, err,
                  "SELECT actor, type, at, opening_json FROM audit_details WHERE job = $1"
                  " AND (type = 'downloaded' OR type LIKE '%viewed') ORDER BY position",
                  job) &&
           count_downloads(events, with_names, out, err);
}

bool copies_of_input(struct db *db, const char *tenant, const char *input, json_t **out,
                     struct error *err)
{
    AUTO_JSON json_t *events = NULL;

    return db_all(db, &events, err,
                  "SELECT actor, type, at, opening_json FROM audit_mentions"
                  " JOIN audit_details USING (log, position) WHERE log = $1 AND name = $2"
                  " AND type = 'input-downloaded' ORDER BY position",
                  tenant, input) &&
           count_downloads(events, true, out, err);
}

/* `seen` finds a person's entry of `people`. */
static bool add_to_person(const json_t *copy, json_t *seen, json_t *people, struct error *err)
{
    const char *name = json_get_text(copy, "person");
    bool is_view = slice_ends_with(slice_text(json_get_text(copy, "how")), SLICE("viewed"));
    const char *count = is_view ? "views" : "downloads";

    if (!json_object_get(seen, name) &&
        !(json_put(seen, name, json_pack("{ss si si}", "person", name, "downloads", 0, "views", 0),
                   err) &&
          json_push(people, json_incref(json_object_get(seen, name)), err)))
        return false;
    json_t *person = json_object_get(seen, name);
    int64_t last = MAX(json_get_int(person, "last_at"), json_get_int(copy, "last_at"));

    return json_put(person, "last_at", json_integer(last), err) &&
           json_put(person, count,
                    json_integer(json_get_int(person, count) + json_get_int(copy, "times")), err);
}

static bool add_to_people(const json_t *items, json_t *seen, json_t *people, struct error *err)
{
    const json_t *item, *copy;
    size_t i, j;

    json_array_foreach (items, i, item)
        json_array_foreach (json_object_get(item, "downloads"), j, copy)
            if (!add_to_person(copy, seen, people, err))
                return false;
    return true;
}

bool copies_by_person(const json_t *jobs, const json_t *uploads, json_t **out, struct error *err)
{
    AUTO_JSON json_t *people = json_array();
    AUTO_JSON json_t *seen = json_object();

    if (!add_to_people(jobs, seen, people, err) || !add_to_people(uploads, seen, people, err))
        return false;
    *out = TAKE(people);
    return true;
}
