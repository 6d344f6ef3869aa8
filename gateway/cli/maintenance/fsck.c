#include "cli/maintenance/fsck.h"

#include "common/crypto/digest.h"
#include "compliance/retention/blobs.h"
#include "inspection/verdict.h"
#include "state/audit/check.h"
#include "state/store/upkeep.h"

enum { MAX_LISTED = 1000, PAGE_ROWS = 100000 };

struct fsck {
    struct gateway *gateway;
    struct db *db; /* one moment */
    json_t *report, *problems;
    int64_t problem_count;
};

static bool note(struct fsck *fsck, const char *kind, const char *subject, const char *problem,
                 struct error *err)
{
    return ++fsck->problem_count > MAX_LISTED ||
           json_push(fsck->problems,
                     json_pack("{ss ss? ss}", "kind", kind, "subject", subject, "problem", problem),
                     err);
}

static bool note_each(struct fsck *fsck, const char *kind, const json_t *rows, struct error *err)
{
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (!note(fsck, kind, json_get_text(row, "digest"), json_get_text(row, "problem"), err))
            return false;
    return true;
}

static bool tally(struct fsck *fsck, const char *key, int64_t more, struct error *err)
{
    return json_put(fsck->report, key, json_integer(json_get_int(fsck->report, key) + more), err);
}

static bool check_store(struct fsck *fsck, struct error *err)
{
    AUTO_JSON json_t *database = NULL;
    AUTO_JSON json_t *blobs = NULL;

    return (!store_is_shared(fsck->gateway->store) ||
            store_ping_blobs(fsck->gateway->store, err)) &&
           store_check_database(fsck->gateway->store, &database, err) &&
           note_each(fsck, "database", database, err) &&
           store_check_blobs(fsck->gateway->store, &blobs, err) &&
           note_each(fsck, "blob", json_object_get(blobs, "damaged"), err) &&
           tally(fsck, "blobs", json_get_int(blobs, "blobs"), err) &&
           tally(fsck, "bytes", json_get_int(blobs, "bytes"), err);
}

static bool check_references(struct fsck *fsck, struct error *err)
{
    for (AUTO_JSON json_t *last = NULL;;) {
        AUTO_JSON json_t *needed = NULL;
        json_t *each;
        size_t i;

        if (!blobs_needed(fsck->db, last ? json_get_text(last, "digest") : "", PAGE_ROWS, &needed,
                          err))
            return false;
        if (json_array_size(needed) == 0)
            return true;
        json_array_foreach (needed, i, each) {
            const char *digest = json_get_text(each, "digest");
            AUTO_JSON json_t *row = NULL;

            if (!db_one(fsck->db, &row, err, "SELECT size FROM blobs WHERE digest = $1", digest) ||
                (!row && !note(fsck, "blob", digest, "a row needs it, and it is not stored", err)))
                return false;
            json_release(&last);
            last = json_incref(each);
        }
    }
}

#define LOGGED(type) "(SELECT COUNT(*) FROM audit_details WHERE job = jobs.id AND type = " type ")"
#define RELEASED "(SELECT COUNT(*) FROM releases WHERE job = jobs.id)"
#define IS_RELEASED "CASE WHEN state = 'released' THEN 1 ELSE 0 END"
#define JOBS_WHERE(condition) "SELECT id FROM jobs WHERE " condition " LIMIT 1000"

static const struct job_rule {
    const char *problem, *sql;
} job_rules[] = {
    {"its state and its release disagree", JOBS_WHERE(RELEASED " <> " IS_RELEASED)},
    {"its state and the log disagree on whether it was released",
     JOBS_WHERE(LOGGED("'released'") " <> " IS_RELEASED)},
    {"its state is not that of its last event",
     JOBS_WHERE("state <> COALESCE((SELECT state FROM job_events WHERE job = jobs.id"
                " ORDER BY position DESC LIMIT 1), '')")},
    {"its events are not those in the log",
     JOBS_WHERE("EXISTS (SELECT 1 FROM job_events AS event WHERE job = jobs.id GROUP BY type"
                " HAVING COUNT(*) <> " LOGGED("event.type") ")")},
    {"the log says that its release was revoked, and it is not",
     JOBS_WHERE(LOGGED("'revoked'") " > 0 AND EXISTS (SELECT 1 FROM releases"
                                    " WHERE job = jobs.id AND revoked_at IS NULL)")},
    {"it is not settled, and no runner will take it",
     JOBS_WHERE("due_at IS NULL AND state NOT IN ('held', 'rejected', 'released')")},
};

static bool check_jobs(struct fsck *fsck, struct error *err)
{
    AUTO_JSON json_t *total = NULL;

    for (const struct job_rule *rule = job_rules; rule < job_rules + COUNT(job_rules); rule++) {
        AUTO_JSON json_t *jobs = NULL;
        json_t *job;
        size_t i;

        if (!db_query(fsck->db, &jobs, err, rule->sql, NULL, 0))
            return false;
        json_array_foreach (jobs, i, job)
            if (!note(fsck, "job", json_get_text(job, "id"), rule->problem, err))
                return false;
    }
    return db_one(fsck->db, &total, err, "SELECT COUNT(*) AS jobs FROM jobs") &&
           tally(fsck, "jobs", json_get_int(total, "jobs"), err);
}

static bool files_match(const json_t *files, const json_t *deliverables)
{
    json_t *file, *value;
    const char *key;
    size_t i;

    json_array_foreach (files, i, file)
        json_object_foreach (file, key, value)
            if (!json_equal(value, json_object_get(json_array_get(deliverables, i), key)))
                return false;
    return json_array_size(files) == json_array_size(deliverables);
}

/* An erased verdict leaves nothing to compare. One whose findings and notices went with the
 * snapshot no longer has its digest. */
static bool check_release(struct fsck *fsck, const json_t *release, struct error *err)
{
    const json_t *verdict = json_object_get(release, "verdict");
    const char *id = json_get_text(release, "id");
    AUTO_JSON json_t *files = NULL;
    struct digest digest;

    if (json_is_null(verdict))
        return true;
    if (!digest_json(verdict, &digest, err) ||
        !db_all(fsck->db, &files, err,
                "SELECT name, digest, size FROM release_files WHERE release_id = $1"
                " ORDER BY position",
                id))
        return false;
    bool is_unchanged =
        json_get_int(release, "disposed_at") ||
        json_text_is(json_object_get(release, "verdict_digest"), digest_format(&digest).text);

    if (!is_unchanged ||
        !json_text_is(json_object_get(verdict, "verdict"), outcome_names[OUTCOME_PASS]))
        return note(fsck, "release", id, "it rests on no passing verdict", err);
    return files_match(files, json_object_get(verdict, "deliverables")) ||
           note(fsck, "release", id, "its files are not those of its verdict", err);
}

static bool check_releases(struct fsck *fsck, struct error *err)
{
    for (AUTO_JSON json_t *last = NULL;;) {
        AUTO_JSON json_t *release = NULL;

        if (!db_one(fsck->db, &release, err,
                    "SELECT releases.id, releases.verdict_digest, verdict_json, disposed_at"
                    " FROM releases JOIN jobs ON jobs.id = job"
                    " LEFT JOIN disposals ON subject = job AND part = 'snapshot'"
                    " WHERE releases.id > $1 ORDER BY releases.id LIMIT 1",
                    last ? json_get_text(last, "id") : ""))
            return false;
        if (!release)
            return true;
        if (!check_release(fsck, release, err))
            return false;
        json_release(&last);
        last = TAKE(release);
    }
}

static bool check_logs(struct fsck *fsck, struct error *err)
{
    AUTO_JSON json_t *tenants = NULL;
    json_t *tenant;
    size_t i;

    if (!db_all(fsck->db, &tenants, err, "SELECT name FROM tenants ORDER BY name"))
        return false;
    json_array_foreach (tenants, i, tenant) {
        const char *name = json_get_text(tenant, "name");
        uint64_t events = 0;

        if (!audit_verify_stored(fsck->db, fsck->gateway->signer, name, &events, err) &&
            (err->kind == ERROR_UNAVAILABLE || !note(fsck, "log", name, err->text, err)))
            return false;
        if (!tally(fsck, "events", (int64_t)events, err))
            return false;
    }
    return true;
}

/* Where rows are in doubt, a stray may be the only copy of something. */
static bool check_strays(struct fsck *fsck, int64_t prune_before, struct error *err)
{
    int64_t left, pruned;

    return store_find_strays(fsck->gateway->store, fsck->problem_count ? 0 : prune_before, &left,
                             &pruned, err) &&
           tally(fsck, "strays", left, err) && tally(fsck, "pruned", pruned, err);
}

bool fsck_run(struct gateway *gateway, int64_t prune_before, json_t **out, struct error *err)
{
    AUTO_JSON json_t *problems = json_array();
    AUTO_JSON json_t *report = json_object();
    struct fsck fsck = {gateway, .report = report, .problems = problems};
    AUTO_DB struct db *db = NULL;

    if (!check_store(&fsck, err) || !db_snapshot(gateway->store, &db, err))
        return false;
    fsck.db = db;
    if (!check_references(&fsck, err) || !check_jobs(&fsck, err) || !check_releases(&fsck, err) ||
        !check_logs(&fsck, err))
        return false;
    db_release(&db);
    if (!check_strays(&fsck, prune_before, err) ||
        !tally(&fsck, "problem_count", fsck.problem_count, err) ||
        !json_put(report, "problems", TAKE(problems), err))
        return false;
    *out = TAKE(report);
    return true;
}
