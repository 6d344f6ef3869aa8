#include "compliance/history/search.h"

#include <ctype.h>

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "common/crypto/encoding.h"
#include "compliance/history/access.h"
#include "compliance/history/filters.h"
#include "flow/jobs/status.h"

#define ABOUT(names)                                                                               \
    "d.position IN (SELECT position FROM audit_mentions WHERE log = $1 AND name IN " names         \
    " UNION ALL SELECT position FROM job_dependencies JOIN audit_details USING (job)"              \
    " WHERE name IN " names " AND log || '' = $1)"
#define OF_INPUTS ABOUT("(SELECT RTRIM(SUBSTR($5, start, " SEARCH_NAME_WIDTH ")) FROM starts)")
#define OF_DIGEST ABOUT("($6)")

/* `first` is one of the filters again, without its "or not given", so that an index serves it. */
/* clang-format off */
#define SELECT_EVENTS(first)                                                                       \
    "WITH RECURSIVE starts (start) AS (SELECT 1 UNION ALL SELECT start + " SEARCH_NAME_WIDTH       \
    " FROM starts WHERE start + " SEARCH_NAME_WIDTH " <= LENGTH($5))"                              \
    " SELECT d.position, d.at, d.type, d.actor, d.job, state AS outcome, task, opening_json"       \
    " FROM audit_details d LEFT JOIN jobs ON jobs.id = d.job"                                      \
    " WHERE " first " AND d.position < $2 AND ($4 = '' OR d.job = $4)"                             \
    " AND ($5 = '' OR " OF_INPUTS ") AND ($6 = '' OR " OF_DIGEST ")"                               \
    " AND ($7 = '' OR d.actor = $7) AND ($8 = '' OR state = $8)"                                   \
    " AND ($9 = '' OR REPLACE($9, ',' || d.type || ',', '') <> $9)"                                \
    " AND d.at >= $10 AND d.at < $11 ORDER BY d.position DESC LIMIT $3"
/* clang-format on */

/* The most telling filter first. `log || ''` keeps a planner from walking the whole log. */
static const struct plan {
    const char *filter, *sql;
} plans[] = {
    {"job", SELECT_EVENTS("d.log || '' = $1 AND d.job = $4")},
    {"digest", SELECT_EVENTS("d.log = $1 AND " OF_DIGEST)},
    {"input", SELECT_EVENTS("d.log = $1 AND " OF_INPUTS)},
    {"person", SELECT_EVENTS("d.log = $1 AND d.actor = $7")},
    {NULL, SELECT_EVENTS("d.log = $1")},
};

void search_free(struct search *search)
{
    principal_free(&search->caller);
    json_release(&search->filters);
    json_release(&search->resolved);
    json_release(&search->exports);
    json_release(&search->notices);
}

/* Both ends count: to=2026-03-31 takes in that whole day. */
static bool read_time(const struct search *search, const char *name, bool is_end, int64_t *out,
                      struct error *err)
{
    int64_t start, length, zone;

    if (!filter_text(search, name)[0])
        return true;
    if (!clock_parse(filter_text(search, name), &start, &length) ||
        !clock_parse_zone(filter_text(search, is_end ? "to_zone" : "from_zone"), &zone))
        return fail_as(err, ERROR_INVALID,
                       "\"%s\" must be a day in UTC, as 2026-03-31, or a time, as "
                       "2026-03-31T09:30:00Z",
                       name);
    *out = (is_end ? start + length : start) - (length == DAY_MS ? zone : 0);
    return true;
}

/* As sha256sum or Get-FileHash prints it, too. */
static bool read_digest(struct search *search, struct error *err)
{
    struct slice hex = slice_text(filter_text(search, "digest"));
    struct digest_text text = {"sha256:"};
    size_t prefix = strlen(text.text);
    struct digest digest;

    if (hex.len == 0)
        return true;
    slice_strip_prefix(&hex, slice_text(text.text));
    bool fits = slice_to_text(hex, text.text + prefix, sizeof text.text - prefix);

    for (char *letter = text.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (!fits || !digest_parse(text.text, &digest))
        return fail_as(err, ERROR_INVALID, "\"digest\" must be a SHA-256, in 64 hex digits");
    return json_put(search->filters, "digest", json_string(text.text), err);
}

bool search_begin(const struct principal *caller, const json_t *query, struct search *out,
                  struct error *err)
{
    struct slice cursor = slice_text(json_get_text(query, "cursor"));
    uint64_t before = INT64_MAX;

    if (cursor.len && (!slice_to_u64(cursor, &before) || before > INT64_MAX))
        return fail_as(err, ERROR_INVALID, "\"cursor\" must come from an earlier page's \"next\"");
    *out = (struct search){
        .caller = *caller, .filters = json_object(), .until = INT64_MAX, .before = (int64_t)before};
    json_incref(out->caller.groups);
    for (const char *const *name = NAMES(SEARCH_FILTERS, "from_zone", "to_zone"); *name; name++) {
        struct slice text = slice_trim(slice_text(json_get_text(query, *name)));

        if (text.len &&
            !json_put(out->filters, *name, json_stringn((const char *)text.ptr, text.len), err))
            return false;
    }
    if (filter_text(out, "outcome")[0] &&
        names_find(job_state_names, filter_text(out, "outcome")) < 0)
        return fail_as(err, ERROR_INVALID, "\"outcome\" must be one of: %s",
                       names_join(job_state_names).text);
    if (filter_text(out, "status")[0] && !job_status_find(filter_text(out, "status")))
        return fail_as(err, ERROR_INVALID,
                       "\"status\" must be a job's, such as released, revoked, refused or failed");
    return read_digest(out, err) && read_time(out, "from", false, &out->from, err) &&
           read_time(out, "to", true, &out->until, err) &&
           (out->from < out->until ||
            fail_as(err, ERROR_INVALID, "\"from\" is later than \"to\". Swap them"));
}

bool search_open(struct db *db, const struct principal *caller, const json_t *query,
                 struct search *out, struct error *err)
{
    return search_begin(caller, query, out, err) && filters_resolve(db, out, err);
}

/* Approvers judge apart, and while a job is held any vote on it is one in favour. */
static bool is_sealed_vote(const struct search *search, const json_t *row)
{
    return search->caller.roles & ROLE_APPROVER &&
           names_find(NAMES("voted", "vote-lapsed"), json_get_text(row, "type")) >= 0 &&
           json_text_is(json_object_get(row, "outcome"), job_state_names[JOB_HELD]) &&
           !json_text_is(json_object_get(row, "actor"), search->caller.name);
}

static bool add_event(const struct search *search, json_t *row, json_t *events, struct error *err)
{
    bool is_withheld = is_above_clearance(row);
    json_t *details = json_object_get(json_object_get(row, "opening"), "details");

    if ((is_withheld && filters_test_a_guess(search)) || is_sealed_vote(search, row))
        return true;
    if (!is_withheld && detail_withheld(row) &&
        json_object_del(details, detail_withheld(row)) == 0 &&
        !json_put(row, "detail_withheld", json_string(detail_withheld(row)), err))
        return false;
    if (!(is_withheld || !details
              ? json_put(row, is_withheld ? "withheld" : "erased", json_true(), err)
              : json_put(row, "details", json_incref(details), err)))
        return false;
    json_object_del(row, "opening");
    json_object_del(row, "access");
    return json_push(events, json_incref(row), err);
}

static struct db_value resolved(const struct search *search, const char *name)
{
    const char *text = json_get_text(search->resolved, name);

    return db_text(text ? text : "");
}

static const char *state_sought(const struct search *search)
{
    const struct job_status *status = job_status_find(filter_text(search, "status"));
    const char *outcome = filter_text(search, "outcome");

    return !outcome[0] && status && status->state ? status->state : outcome;
}

/* Gives each of `rows` its job's status, and puts those in `kept` that have the one sought. */
static bool sift_by_status(struct db *db, const struct search *search, const json_t *rows,
                           json_t *kept, struct error *err)
{
    const struct job_status *sought = job_status_find(filter_text(search, "status"));
    AUTO_JSON json_t *known = json_object();
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        const char *job = json_get_text(row, "outcome") ? json_get_text(row, "job") : NULL;
        json_t *status = job ? json_object_get(known, job) : NULL;

        if (job && !(status ? json_put(row, "status", json_incref(status), err)
                            : job_add_status(db, job, row, err)))
            return false;
        status = json_object_get(row, "status");
        if ((job && !json_put(known, job, json_incref(status), err)) ||
            ((!sought || json_text_is(status, sought->name)) &&
             !json_push(kept, json_incref(row), err)))
            return false;
    }
    return true;
}

/* Adds what the caller may see of the next `limit` matches. */
static bool add_matches(struct db *db, struct search *search, int64_t limit, json_t *events,
                        struct error *err)
{
    const struct db_value args[] = {
        db_text(search->caller.tenant),
        db_integer(search->before),
        db_integer(limit),
        resolved(search, "job"),
        resolved(search, "inputs"),
        db_text(filter_text(search, "digest")),
        resolved(search, "person"),
        db_text(state_sought(search)),
        resolved(search, "types"),
        db_integer(search->from),
        db_integer(search->until),
    };
    const struct plan *plan = plans;
    AUTO_JSON json_t *kept = json_array();
    AUTO_JSON json_t *rows = NULL;

    while (plan->filter && !filter_text(search, plan->filter)[0])
        plan++;
    if (!db_query(db, &rows, err, plan->sql, args, COUNT(args)) ||
        !sift_by_status(db, search, rows, kept, err) ||
        !rows_add_access(db, &search->caller, kept, err))
        return false;
    search->is_done = json_array_size(rows) < (size_t)limit;
    if (json_array_size(rows))
        search->before = json_get_int(json_array_get(rows, json_array_size(rows) - 1), "position");
    for (size_t i = 0; i < json_array_size(kept); i++)
        if (!add_event(search, json_array_get(kept, i), events, err))
            return false;
    return true;
}

/* It reads on to the first event of the next page, to know whether there is one. */
bool search_next(struct db *db, struct search *search, int64_t limit, json_t **out,
                 struct error *err)
{
    size_t wanted = (size_t)limit;

    *out = json_array();
    while (!search->is_done && json_array_size(*out) <= wanted)
        if (!add_matches(db, search, limit + 1, *out, err))
            return false;
    if (json_array_size(*out) <= wanted)
        return true;
    while (json_array_size(*out) > wanted)
        json_array_remove(*out, json_array_size(*out) - 1);
    search->before = json_get_int(json_array_get(*out, wanted - 1), "position");
    search->is_done = false;
    return true;
}

void search_write_query(const struct search *search, struct buffer *out)
{
    const char *name;
    json_t *value;

    json_object_foreach (search->filters, name, value) {
        buffer_printf(out, "%s=", name);
        percent_encode(out, slice_text(json_string_value(value)), "");
        buffer_add_byte(out, '&');
    }
}
