#include "flow/lifecycle/dependencies.h"

#include "common/crypto/random.h"
#include "flow/lifecycle/statement.h"
#include "state/audit/audit.h"

#define ACTIVE_RECALLS "SELECT recalls.id, recalls.kind FROM recalls WHERE lifted_at IS NULL"

struct notes {
    struct db *db;
    const char *job;
    struct error *err;
};

/* The number is random, so that transactions which run side by side need not agree on the next. */
static bool add_name(struct db *db, const char *kind, const char *name, struct error *err)
{
    int64_t number;

    return random_bytes(&number, sizeof number, err) &&
           db_run(db, err,
                  "INSERT INTO dependency_names (number, name, kind) VALUES ($1, $2, $3)"
                  " ON CONFLICT (name, kind) DO NOTHING",
                  number, name, kind);
}

#define NUMBER_OF_JOB "(SELECT number FROM dependency_names WHERE name = $1 AND kind = 'job')"

static bool note(const struct notes *notes, const char *kind, const char *name)
{
    return !name || (add_name(notes->db, kind, name, notes->err) &&
                     db_run(notes->db, notes->err,
                            "INSERT INTO dependency_pairs (dependent, dependency)"
                            " SELECT " NUMBER_OF_JOB ", number FROM dependency_names"
                            " WHERE kind = $2 AND name = $3 ON CONFLICT DO NOTHING",
                            notes->job, kind, name));
}

/* Takes `name` over. */
static bool note_made(const struct notes *notes, const char *kind, json_t *name)
{
    AUTO_JSON json_t *owned = name;

    return owned ? note(notes, kind, json_string_value(owned)) : fail_memory(notes->err);
}

static bool note_each(const struct notes *notes, const char *kind, const json_t *items,
                      const char *member)
{
    for (size_t i = 0; i < json_array_size(items); i++)
        if (!note(notes, kind, json_get_text(json_array_get(items, i), member)))
            return false;
    return true;
}

static bool note_validators(const struct notes *notes, const json_t *checks)
{
    json_t *check;
    size_t i;

    json_array_foreach (checks, i, check) {
        const char *name = json_get_text(check, "name"), *version = json_get_text(check, "version");

        if (version &&
            !(note_made(notes, DEPENDENCY_VALIDATOR, json_sprintf("%s@%s", name, version)) &&
              note_made(notes, DEPENDENCY_VALIDATOR,
                        json_sprintf("%s@%.*s", name, (int)strcspn(version, ","), version))))
            return false;
    }
    return true;
}

static bool note_digest_of(const struct notes *notes, const json_t *facts, const char *member)
{
    const json_t *fact = json_object_get(facts, member);

    return note(notes, DEPENDENCY_DIGEST,
                json_is_object(fact) ? json_get_text(fact, "digest") : json_string_value(fact));
}

static json_t *policy_reference(const char *name, int64_t version)
{
    return json_sprintf("%s@%lld", name, (long long)version);
}

static bool note_admission(const struct notes *notes, const json_t *facts)
{
    const json_t *policy = json_object_get(facts, "policy");

    return note_each(notes, DEPENDENCY_INPUT, json_object_get(facts, "inputs"), "id") &&
           note_each(notes, DEPENDENCY_INPUT, json_object_get(facts, "inputs"), "digest") &&
           note_made(
               notes, DEPENDENCY_POLICY,
               policy_reference(json_get_text(policy, "name"), json_get_int(policy, "version"))) &&
           note_digest_of(notes, facts, "policy") && note_digest_of(notes, facts, "profile") &&
           note_digest_of(notes, facts, "plan") && note_digest_of(notes, facts, "code");
}

static bool note_run(const struct notes *notes, const json_t *facts)
{
    return note(notes, DEPENDENCY_ENVIRONMENT, json_get_text(facts, "environment")) &&
           note_digest_of(notes, facts, "environment") &&
           note_digest_of(notes, facts, "qualification");
}

static bool note_verdict(const struct notes *notes, const json_t *facts)
{
    return note_validators(notes, json_object_get(facts, "checks")) &&
           note_each(notes, DEPENDENCY_REPORT, json_object_get(facts, "files"), "digest") &&
           note_digest_of(notes, facts, "snapshot") && note_digest_of(notes, facts, "verdict");
}

bool dependencies_note(struct db *db, const char *job, enum dependency_stage stage,
                       struct error *err)
{
    static bool (*const noters[])(const struct notes *notes, const json_t *facts) = {
        [AT_ADMISSION] = note_admission, [AT_STOP] = note_run, [AT_VERDICT] = note_verdict};
    AUTO_JSON json_t *facts = NULL;

    return job_facts(db, job, &facts, err) && add_name(db, "job", job, err) &&
           noters[stage](&(struct notes){db, job, err}, facts);
}

bool dependencies_forget(struct db *db, const char *job, const char *kind, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;

    if (!db_all(db, &rows, err,
                "DELETE FROM dependency_pairs WHERE dependent = " NUMBER_OF_JOB " AND $2 ="
                " (SELECT kind FROM dependency_names WHERE number = dependency)"
                " RETURNING dependency",
                job, kind))
        return false;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!db_run(db, err,
                    "DELETE FROM dependency_names WHERE number = $1"
                    " AND NOT EXISTS (SELECT 1 FROM dependency_pairs WHERE dependency = $1)",
                    json_get_int(json_array_get(rows, i), "dependency")))
            return false;
    return true;
}

bool dependencies_note_disposal(struct db *db, const char *job, const json_t *reports,
                                struct error *err)
{
    return note_each(&(struct notes){db, job, err}, DEPENDENCY_DIGEST, reports, "digest") &&
           dependencies_forget(db, job, DEPENDENCY_REPORT, err);
}

static bool refuse_recalled(const json_t *recall, struct error *err)
{
    return !recall ||
           fail_as(err, ERROR_CONFLICT, "the %s was recalled (%s), and nothing may rest on it",
                   json_get_text(recall, "kind"), json_get_text(recall, "id"));
}

static bool refuse_disposed(const json_t *disposal, struct error *err)
{
    return !disposal || fail_as(err, ERROR_CONFLICT,
                                "the input %s was disposed of. Upload it again, for a new task",
                                json_get_text(disposal, "subject"));
}

bool dependencies_check_recalls(struct db *db, const char *job, struct error *err)
{
    AUTO_JSON json_t *recall = NULL;

    return db_one(
               db, &recall, err,
               ACTIVE_RECALLS " AND (" RECALLED_NAME(
                   "recalls.name") ", kind)"
                                   " IN (SELECT name, kind FROM job_dependencies WHERE job = $1)"
                                   " AND tenant IN ($2, (SELECT tenant FROM jobs WHERE id = $1))",
               job, OPERATOR_TENANT) &&
           refuse_recalled(recall, err);
}

bool dependencies_check_kept(struct db *db, const char *job, struct error *err)
{
    AUTO_JSON json_t *disposal = NULL;

    return db_one(db, &disposal, err,
                  "SELECT subject FROM job_dependencies JOIN disposals ON subject = name"
                  " WHERE job = $1 AND disposed_at IS NOT NULL",
                  job) &&
           refuse_disposed(disposal, err);
}

bool dependencies_check_input(struct db *db, const char *input, struct error *err)
{
    AUTO_JSON json_t *disposal = NULL;
    AUTO_JSON json_t *recall = NULL;

    return db_one(db, &recall, err,
                  ACTIVE_RECALLS
                  " AND kind = $2"
                  " AND " RECALLED_NAME("recalls.name") " = " RECALLED_NAME(
                      "$1") " AND tenant IN ($3, (SELECT tenant FROM inputs WHERE id = $1))",
                  input, DEPENDENCY_INPUT, OPERATOR_TENANT) &&
           refuse_recalled(recall, err) &&
           db_one(db, &disposal, err,
                  "SELECT subject FROM disposals WHERE subject = $1 AND disposed_at IS NOT NULL",
                  input) &&
           refuse_disposed(disposal, err);
}

bool dependencies_check_policy(struct db *db, const char *tenant, const char *name,
                               uint64_t version, struct error *err)
{
    AUTO_JSON json_t *reference = policy_reference(name, (int64_t)version);
    AUTO_JSON json_t *recall = NULL;

    return (reference || fail_memory(err)) &&
           db_one(db, &recall, err, ACTIVE_RECALLS " AND name = $1 AND kind = $2 AND tenant = $3",
                  json_string_value(reference), DEPENDENCY_POLICY, tenant) &&
           refuse_recalled(recall, err);
}
