#include "state/jobs/lease.h"

#include <sys/param.h>

#include "common/base/clock.h"
#include "state/audit/audit.h"
#include "state/store/row.h"

#define IDLE_MS (10 * SECOND_MS)
enum { CONTENDED_MS = 20 };

/* These are for the node $1 at the time $2. $3 is 1 if the slot is its last free one. */
#define IS_FREE "due_at IS NOT NULL AND claim IS NULL AND (lease_until IS NULL OR node = $1)"

/* A rest that seems not to have begun is over too: the clock has been set back. */
#define IS_RESTED "(rest_ms = 0 OR $2 NOT BETWEEN due_at - rest_ms - 1000 AND due_at - 1)"

/* A node's last slot is kept for a tenant that has no job there, as long as there is one. */
#define BUSY_HERE                                                                                  \
    "(SELECT tenant FROM jobs WHERE lease_until IS NOT NULL AND claim IS NOT NULL AND node = $1)"
#define MAY_HAVE_SLOT                                                                              \
    "($3 = 0 OR name NOT IN " BUSY_HERE " OR NOT EXISTS (SELECT 1 FROM tenants"                    \
    " WHERE name <> '" OPERATOR_TENANT "' AND name NOT IN " BUSY_HERE "))"

/* The tenant with the fewest jobs under way goes first, then the one that has waited longest for
 * a turn. Within a tenant, the job that has been due longest does. */
#define NEXT_TENANT                                                                                \
    "(SELECT name FROM tenants WHERE " MAY_HAVE_SLOT " AND EXISTS (SELECT 1 FROM jobs"             \
    " WHERE tenant = name AND " IS_FREE " AND " IS_RESTED ") ORDER BY"                             \
    " (SELECT COUNT(*) FROM jobs WHERE tenant = name AND lease_until IS NOT NULL),"                \
    " (SELECT COALESCE(MAX(claimed_at), 0) FROM jobs WHERE tenant = name) LIMIT 1)"
#define CLAIM(locking)                                                                             \
    "UPDATE jobs SET node = $1, claimed_at = $2, claim = $4, lease_until = $2 + $5, lease_ms = $5" \
    " WHERE id = (SELECT id FROM jobs WHERE tenant = " NEXT_TENANT " AND " IS_FREE                 \
    " AND " IS_RESTED " ORDER BY due_at LIMIT 1" locking ") RETURNING id, state, cancelled_at"

static bool time_to_next(struct store *store, const struct member *node, bool is_last_slot,
                         int64_t *ms, struct error *err)
{
    AUTO_JSON json_t *next = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, &next, err,
                "SELECT CASE WHEN " NEXT_TENANT " IS NOT NULL THEN 0 ELSE COALESCE("
                "(SELECT MIN(due_at) - $2 FROM jobs WHERE " IS_FREE " AND NOT " IS_RESTED "), $4)"
                " END AS ms",
                node->name, clock_now(), is_last_slot, IDLE_MS))
        return false;
    *ms = MIN(json_get_int(next, "ms"), IDLE_MS);
    return true;
}

static bool claim(struct store *store, const struct member *node, bool is_last_slot,
                  const char *token, json_t **row, struct error *err)
{
    int64_t length = (int64_t)node->lease_ms;
    AUTO_DB struct db *db = NULL;

    return db_begin_unguarded(store, &db, err) &&
           (store_is_shared(store) ? db_one(db, row, err, CLAIM(" FOR UPDATE SKIP LOCKED"),
                                            node->name, clock_now(), is_last_slot, token, length)
                                   : db_one(db, row, err, CLAIM(""), node->name, clock_now(),
                                            is_last_slot, token, length)) &&
           db_commit(db, err);
}

bool lease_take(struct store *store, const struct member *node, bool is_last_slot,
                struct lease *out, int64_t *look_at, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    int64_t ms;

    *out = (struct lease){.expires = clock_monotonic() + (int64_t)node->lease_ms};
    if (!time_to_next(store, node, is_last_slot, &ms, err) ||
        (ms == 0 && !(id_new("claim", &out->claim, err) &&
                      claim(store, node, is_last_slot, out->claim.text, &row, err))))
        return false;
    *look_at = clock_monotonic() + (ms ? ms : CONTENDED_MS);
    out->is_cancelled = json_is_integer(json_object_get(row, "cancelled_at"));
    out->has_started = job_state_of(json_get_text(row, "state")) != JOB_ADMITTED;
    return slice_to_text(slice_text(json_get_text(row, "id")), out->job.text,
                         sizeof out->job.text) ||
           fail(err, "a job's id is malformed");
}

static bool extend(struct store *store, const struct member *node, struct lease *lease,
                   struct error *err)
{
    int64_t expires = clock_monotonic() + (int64_t)node->lease_ms;
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin_unguarded(store, &db, err) ||
        !db_one(db, &row, err,
                "UPDATE jobs SET lease_until = $4 + lease_ms WHERE id = $1 AND node = $2"
                " AND lease_until IS NOT NULL AND (claim = $3 OR $3 = '') RETURNING id",
                lease->job.text, node->name, lease->claim.text, clock_now()) ||
        !db_commit(db, err))
        return false;
    lease->expires = row ? expires : 0;
    return true;
}

/* Takes the lease's row out of `leased`, if it is still the node's. */
static bool keep_own(struct store *store, const struct member *node, struct lease *lease,
                     json_t *leased, struct error *err)
{
    const json_t *row = json_object_get(leased, lease->job.text);

    if (!json_text_is(json_object_get(row, "node"), node->name) ||
        (lease->claim.text[0] && !json_text_is(json_object_get(row, "claim"), lease->claim.text))) {
        lease->expires = 0;
        return true;
    }
    lease->is_cancelled = json_is_integer(json_object_get(row, "cancelled_at"));
    json_object_del(leased, lease->job.text);
    return lease->expires - clock_monotonic() >= (int64_t)node->lease_ms * 2 / 3 ||
           extend(store, node, lease, err);
}

/* `row` gains the monotonic time since when it has had this lease_until. */
static bool free_if_run_out(struct store *store, json_t *row, const json_t *earlier,
                            struct error *err)
{
    int64_t now = clock_monotonic(), stamp = json_get_int(row, "lease_until");
    int64_t since =
        json_get_int(earlier, "lease_until") == stamp ? json_get_int(earlier, "since") : now;
    AUTO_DB struct db *db = NULL;

    if (!json_put(row, "since", json_integer(since), err))
        return false;
    return now - since <= json_get_int(row, "lease_ms") ||
           (db_begin_unguarded(store, &db, err) &&
            db_run(db, err,
                   "UPDATE jobs SET claim = NULL, lease_until = NULL, rest_ms = 0"
                   " WHERE id = $1 AND lease_until = $2",
                   json_get_text(row, "id"), stamp) &&
            db_announce(db, JOBS_DUE, err) && db_commit(db, err));
}

/* Fills the object `out`, by job. */
static bool read_leases(struct store *store, json_t *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    AUTO_DB struct db *db = NULL;
    json_t *row;
    size_t i;

    if (!db_connect(store, &db, err) ||
        !db_all(db, &rows, err,
                "SELECT id, node, claim, lease_until, lease_ms, cancelled_at FROM jobs"
                " WHERE lease_until IS NOT NULL"))
        return false;
    json_array_foreach (rows, i, row)
        if (!json_put(out, json_get_text(row, "id"), json_incref(row), err))
            return false;
    return true;
}

bool leases_keep(struct store *store, const struct member *node, struct lease *own, size_t count,
                 json_t **seen, struct error *err)
{
    AUTO_JSON json_t *leased = json_object();
    bool is_well = true;
    const char *job;
    json_t *row;

    if (!read_leases(store, leased, err))
        return false;
    for (size_t i = 0; i < count; i++)
        is_well &= !own[i].job.text[0] || keep_own(store, node, &own[i], leased, err);
    json_object_foreach (leased, job, row)
        is_well &= free_if_run_out(store, row, json_object_get(*seen, job), err);
    json_release(seen);
    *seen = TAKE(leased);
    return is_well;
}

bool lease_fence(struct db *db, const char *job, const char *claim, enum job_state *state,
                 bool *is_cancelled, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err,
                "UPDATE jobs SET claim = claim WHERE id = $1 AND claim = $2"
                " AND due_at IS NOT NULL RETURNING state, cancelled_at",
                job, claim))
        return false;
    if (!row)
        return fail_as(err, ERROR_CONFLICT, "the job was taken over");
    struct row_reader reader = {.row = row};

    *state = row_choice(&reader, "state", job_state_names);
    *is_cancelled = row_int_or_zero(&reader, "cancelled_at");
    return row_finish(&reader, "a job", err);
}

bool lease_end(struct db *db, const char *job, struct error *err)
{
    return db_run(db, err,
                  "UPDATE jobs SET claim = NULL, lease_until = NULL, due_at = NULL WHERE id = $1",
                  job);
}

bool lease_postpone(struct db *db, const char *job, const struct rest *rest, struct error *err)
{
    return db_run(db, err,
                  "UPDATE jobs SET claim = NULL, due_at = $2 + $3, rest_ms = $3,"
                  " lease_until = CASE WHEN $4 = 1 THEN lease_until END, retries = retries + 1,"
                  " faults = faults + $5 WHERE id = $1",
                  job, clock_now(), rest->ms, rest->stays_here, rest->is_own_fault) &&
           db_announce(db, JOBS_DUE, err);
}

bool lease_make_due(struct db *db, const char *job, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET due_at = $2, rest_ms = 0 WHERE id = $1", job,
                  clock_now()) &&
           db_announce(db, JOBS_DUE, err);
}

bool lease_give_back(struct store *store, const struct lease *lease, int64_t rest_ms,
                     struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin_unguarded(store, &db, err) &&
           db_run(db, err,
                  "UPDATE jobs SET claim = NULL, lease_until = NULL, rest_ms = $4,"
                  " due_at = CASE WHEN due_at IS NOT NULL THEN $3 + $4 END"
                  " WHERE id = $1 AND claim = $2",
                  lease->job.text, lease->claim.text, clock_now(), rest_ms) &&
           db_announce(db, JOBS_DUE, err) && db_commit(db, err);
}

/* On the embedded store there is no other node, whatever name the last service had. */
bool leases_abandon(struct store *store, const struct member *node, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_run(db, err,
                  "UPDATE jobs SET claim = NULL, lease_until = NULL, rest_ms = 0"
                  " WHERE due_at IS NOT NULL AND (node = $1 OR $2 = 0)",
                  node->name, store_is_shared(store)) &&
           db_announce(db, JOBS_DUE, err) && db_commit(db, err);
}
