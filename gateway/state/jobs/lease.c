#include "state/jobs/lease.h"

#include <sys/param.h>

#include "common/base/clock.h"
#include "state/store/row.h"

#define IDLE_MS (10 * SECOND_MS)
enum { CONTENDED_MS = 20 };

/* For the node $1 at the time $2. */
#define IS_FREE "(lease_until IS NULL OR lease_until <= $2 OR (claim IS NULL AND node = $1))"

/* The tenant with the fewest jobs under way goes first, then the one that has waited longest for
 * a turn. Within a tenant, the job that has been due longest does. */
#define CLAIM(locking)                                                                             \
    "UPDATE jobs SET node = $1, claimed_at = $2, claim = $3, lease_until = $4 WHERE id ="          \
    " (SELECT id FROM jobs AS waiting WHERE due_at <= $2 AND " IS_FREE " ORDER BY"                 \
    " (SELECT COUNT(*) FROM jobs WHERE tenant = waiting.tenant AND lease_until > $2),"             \
    " (SELECT COALESCE(MAX(claimed_at), 0) FROM jobs WHERE tenant = waiting.tenant),"              \
    " due_at LIMIT 1" locking ") RETURNING id, state, cancelled_at"

static bool next_due(struct store *store, const struct member *node, int64_t *due,
                     struct error *err)
{
    AUTO_JSON json_t *next = NULL;
    AUTO_DB struct db *db = NULL;
    int64_t now = clock_now();

    if (!db_connect(store, &db, err) ||
        !db_one(db, &next, err,
                "SELECT COALESCE(MIN(CASE WHEN " IS_FREE " THEN due_at ELSE lease_until END), $3)"
                " AS at FROM jobs WHERE due_at IS NOT NULL",
                node->name, now, now + IDLE_MS))
        return false;
    *due = MIN(json_get_int(next, "at"), now + IDLE_MS);
    return true;
}

static bool claim(struct store *store, const struct member *node, const char *token, json_t **row,
                  struct error *err)
{
    AUTO_DB struct db *db = NULL;

    if (!db_begin_beside(store, &db, err))
        return false;
    int64_t now = clock_now(), until = now + (int64_t)node->lease_ms;

    return (store_is_shared(store)
                ? db_one(db, row, err, CLAIM(" FOR UPDATE SKIP LOCKED"), node->name, now, token,
                         until)
                : db_one(db, row, err, CLAIM(""), node->name, now, token, until)) &&
           db_commit(db, err);
}

bool lease_take(struct store *store, const struct member *node, struct lease *out, int64_t *due,
                struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    *out = (struct lease){.expires = clock_monotonic() + (int64_t)node->lease_ms};
    if (!next_due(store, node, due, err))
        return false;
    if (*due > clock_now())
        return true;
    if (!id_new("claim", &out->claim, err) || !claim(store, node, out->claim.text, &row, err))
        return false;
    *due = clock_now() + CONTENDED_MS;
    out->is_cancelled = json_is_integer(json_object_get(row, "cancelled_at"));
    out->has_started = job_state_of(json_get_text(row, "state")) != JOB_ADMITTED;
    return slice_to_text(slice_text(json_get_text(row, "id")), out->job.text,
                         sizeof out->job.text) ||
           fail(err, "a job's id is malformed");
}

/* Whether the job $1 is still leased to the node $2, under the claim $3 if one is given. */
#define IS_HELD "id = $1 AND node = $2 AND lease_until IS NOT NULL AND (claim = $3 OR $3 = '')"

static bool look(struct store *store, const struct member *node, struct lease *lease,
                 struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, &row, err, "SELECT cancelled_at FROM jobs WHERE " IS_HELD, lease->job.text,
                node->name, lease->claim.text))
        return false;
    lease->is_cancelled = json_is_integer(json_object_get(row, "cancelled_at"));
    if (!row)
        lease->expires = 0;
    return true;
}

static bool extend(struct store *store, const struct member *node, struct lease *lease,
                   struct error *err)
{
    int64_t expires = clock_monotonic() + (int64_t)node->lease_ms;
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_begin_beside(store, &db, err) ||
        !db_one(db, &row, err, "UPDATE jobs SET lease_until = $4 WHERE " IS_HELD " RETURNING id",
                lease->job.text, node->name, lease->claim.text,
                clock_now() + (int64_t)node->lease_ms) ||
        !db_commit(db, err))
        return false;
    lease->expires = row ? expires : 0;
    return true;
}

bool lease_keep(struct store *store, const struct member *node, struct lease *lease,
                struct error *err)
{
    bool is_worn = lease->expires - clock_monotonic() < (int64_t)node->lease_ms * 2 / 3;

    return look(store, node, lease, err) && (!is_worn || extend(store, node, lease, err));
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

bool lease_postpone(struct db *db, const char *job, int64_t due, bool stays_here, struct error *err)
{
    return db_run(db, err,
                  "UPDATE jobs SET claim = NULL, due_at = $2, retries = retries + 1,"
                  " lease_until = CASE WHEN $3 = 1 THEN lease_until END WHERE id = $1",
                  job, due, stays_here);
}

bool lease_make_due(struct db *db, const char *job, struct error *err)
{
    return db_run(db, err, "UPDATE jobs SET due_at = $2 WHERE id = $1", job, clock_now());
}

bool lease_give_back(struct store *store, const struct lease *lease, int64_t due, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_run(db, err,
                  "UPDATE jobs SET claim = NULL, lease_until = NULL,"
                  " due_at = CASE WHEN due_at IS NOT NULL THEN $3 END WHERE id = $1 AND claim = $2",
                  lease->job.text, lease->claim.text, due) &&
           db_commit(db, err);
}

/* On the embedded store there is no other node, whatever name the last service had. */
bool leases_abandon(struct store *store, const struct member *node, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_run(db, err,
                  "UPDATE jobs SET claim = NULL, lease_until = NULL, due_at = $1"
                  " WHERE due_at IS NOT NULL AND (node = $2 OR $3 = 0)",
                  clock_now(), node->name, store_is_shared(store)) &&
           db_commit(db, err);
}
