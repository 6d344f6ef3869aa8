#include "compliance/history/search.h"

#include <ctype.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "common/crypto/encoding.h"
#include "compliance/history/access.h"
#include "flow/jobs/state.h"

#define ABOUT(name)                                                                                \
    "d.position IN (SELECT position FROM audit_mentions WHERE log = $1 AND name = " name           \
    " UNION ALL SELECT position FROM job_dependencies JOIN audit_details USING (job)"              \
    " WHERE name = " name " AND log || '' = $1)"
#define OF_JOB "d.job = COALESCE((SELECT job FROM releases WHERE id = $4), $4)"

/* `first` is one of the filters again, without its "or not given", so that an index serves it. */
/* clang-format off */
#define SELECT_EVENTS(first)                                                                       \
    "SELECT d.position, d.at, d.type, d.actor, d.job, state AS outcome, task,"           \
    " opening_json FROM audit_details d"                                                           \
    " LEFT JOIN jobs ON jobs.id = d.job"                   \
    " WHERE " first " AND d.position < $2"                                                         \
    " AND ($4 = '' OR " OF_JOB ") AND ($5 = '' OR " ABOUT("$5") ") AND ($6 = '' OR " ABOUT("$6") ")" \
    " AND ($7 = '' OR d.actor = $7) AND ($8 = '' OR state = $8) AND ($9 = '' OR d.type = $9)"      \
    " AND d.at >= $10 AND d.at < $11 ORDER BY d.position DESC LIMIT $3"
/* clang-format on */

/* The most telling filter first. `log || ''` keeps a planner from walking the whole log. */
static const struct plan {
    const char *filter, *sql;
} plans[] = {
    {"job", SELECT_EVENTS("d.log || '' = $1 AND " OF_JOB)},
    {"digest", SELECT_EVENTS("d.log = $1 AND " ABOUT("$6"))},
    {"input", SELECT_EVENTS("d.log = $1 AND " ABOUT("$5"))},
    {"person", SELECT_EVENTS("d.log = $1 AND d.actor = $7")},
    {NULL, SELECT_EVENTS("d.log = $1")},
};

void search_free(struct search *search)
{
    principal_free(&search->caller);
    json_release(&search->filters);
}

static const char *filter(const struct search *search, const char *name)
{
    const char *text = json_get_text(search->filters, name);

    return text ? text : "";
}

/* Gives the start of what `text` names, and its length: a day, a second or a millisecond. */
static bool parse_time(const char *text, int64_t *start, int64_t *length)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    int64_t milliseconds = 0;

    *length = DAY_MS;
    if (rest && *rest && (rest = strptime(rest, "T%H:%M:%S", &parts))) {
        *length = SECOND_MS;
        for (rest += *rest == '.'; isdigit((unsigned char)*rest); rest++)
            if (*length > 1)
                milliseconds += (*rest - '0') * (*length /= 10);
        rest = strptime(rest, "%z", &parts);
    }
    int64_t offset = parts.tm_gmtoff;
    int day = parts.tm_mday;

    *start = (timegm(&parts) - offset) * SECOND_MS + milliseconds;
    return rest && !*rest && parts.tm_mday == day && *start >= 0;
}

/* Both ends count: to=2026-03-31 takes in that whole day. */
static bool read_time(const struct search *search, const char *name, bool is_end, int64_t *out,
                      struct error *err)
{
    int64_t start, length;

    if (!filter(search, name)[0])
        return true;
    if (!parse_time(filter(search, name), &start, &length))
        return fail_as(err, ERROR_INVALID,
                       "\"%s\" must be a day in UTC, as 2026-03-31, or a time, as "
                       "2026-03-31T09:30:00Z",
                       name);
    *out = is_end ? start + length : start;
    return true;
}

/* As sha256sum or Get-FileHash prints it, too. */
static bool read_digest(struct search *search, struct error *err)
{
    struct slice hex = slice_text(filter(search, "digest"));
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
    for (const char *const *name = NAMES(SEARCH_FILTERS); *name; name++) {
        struct slice text = slice_trim(slice_text(json_get_text(query, *name)));

        if (text.len &&
            !json_put(out->filters, *name, json_stringn((const char *)text.ptr, text.len), err))
            return false;
    }
    if (filter(out, "outcome")[0] && names_find(job_state_names, filter(out, "outcome")) < 0)
        return fail_as(err, ERROR_INVALID, "\"outcome\" must be one of: %s",
                       names_join(job_state_names).text);
    return read_digest(out, err) && read_time(out, "from", false, &out->from, err) &&
           read_time(out, "to", true, &out->until, err);
}

/* Approvers judge apart, and while a job is held any vote on it is one in favour. */
static bool is_sealed_vote(const struct search *search, const json_t *row)
{
    return search->caller.roles & ROLE_APPROVER &&
           names_find(NAMES("voted", "vote-lapsed"), json_get_text(row, "type")) >= 0 &&
           json_text_is(json_object_get(row, "outcome"), job_state_names[JOB_HELD]) &&
           !json_text_is(json_object_get(row, "actor"), search->caller.name);
}

/* A match on anything but an input's id would itself tell what is withheld. */
static bool tests_a_guess(const struct search *search)
{
    struct slice input = slice_text(filter(search, "input"));

    return filter(search, "digest")[0] || (input.len && !slice_starts_with(input, SLICE("in_")));
}

static bool add_event(const struct search *search, json_t *row, json_t *events, struct error *err)
{
    bool is_withheld = is_above_clearance(row);
    json_t *details = json_object_get(json_object_get(row, "opening"), "details");

    if ((is_withheld && tests_a_guess(search)) || is_sealed_vote(search, row))
        return true;
    if (detail_withheld(row))
        json_object_del(details, detail_withheld(row));
    if (!(is_withheld || !details
              ? json_put(row, is_withheld ? "withheld" : "erased", json_true(), err)
              : json_put(row, "details", json_incref(details), err)))
        return false;
    json_object_del(row, "opening");
    json_object_del(row, "access");
    return json_push(events, json_incref(row), err);
}

/* Adds what the caller may see of the next `limit` matches. */
static bool add_matches(struct db *db, struct search *search, int64_t limit, json_t *events,
                        struct error *err)
{
    const struct db_value args[] = {
        db_text(search->caller.tenant),
        db_integer(search->before),
        db_integer(limit),
        db_text(filter(search, "job")),
        db_text(filter(search, "input")),
        db_text(filter(search, "digest")),
        db_text(filter(search, "person")),
        db_text(filter(search, "outcome")),
        db_text(filter(search, "type")),
        db_integer(search->from),
        db_integer(search->until),
    };
    const struct plan *plan = plans;
    AUTO_JSON json_t *rows = NULL;

    while (plan->filter && !filter(search, plan->filter)[0])
        plan++;
    if (!db_query(db, &rows, err, plan->sql, args, COUNT(args)) ||
        !rows_add_access(db, &search->caller, rows, err))
        return false;
    search->is_done = json_array_size(rows) < (size_t)limit;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        search->before = json_get_int(json_array_get(rows, i), "position");
        if (!add_event(search, json_array_get(rows, i), events, err))
            return false;
    }
    return true;
}

/* It reads on to the first event of the next page, to know whether there is one. */
bool search_next(struct db *db, struct search *search, int64_t limit, json_t **out,
                 struct error *err)
{
    size_t wanted = (size_t)limit;

    *out = json_array();
    do {
        if (!add_matches(db, search, limit + 1, *out, err))
            return false;
    } while (!search->is_done && json_array_size(*out) <= wanted);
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
