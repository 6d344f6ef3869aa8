#include "flow/lifecycle/dependencies.h"

#include "flow/lifecycle/statement.h"
#include "state/audit/audit.h"

#define ACTIVE_RECALLS "SELECT recalls.id, recalls.kind FROM recalls WHERE lifted_at IS NULL"

struct notes {
    struct db *db;
    const char *job;
    struct error *err;
};

static bool note(const struct notes *notes, const char *kind, const char *name)
{
    return !name || db_run(notes->db, notes->err,
                           "INSERT INTO job_dependencies (job, kind, name) VALUES ($1, $2, $3)"
                           " ON CONFLICT DO NOTHING",
                           notes->job, kind, name);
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

static bool note_digests(const struct notes *notes, const json_t *facts)
{
    const char *const digests[] = {
        json_get_text(facts, "code"),
        json_get_text(json_object_get(facts, "plan"), "digest"),
        json_get_text(facts, "snapshot"),
        json_get_text(facts, "environment"),
        json_get_text(facts, "qualification"),
        json_get_text(json_object_get(facts, "verdict"), "digest"),
        json_get_text(json_object_get(facts, "policy"), "digest"),
        json_get_text(json_object_get(facts, "profile"), "digest"),
    };

    for (size_t i = 0; i < COUNT(digests); i++)
        if (!note(notes, DEPENDENCY_DIGEST, digests[i]))
            return false;
    return true;
}

static json_t *policy_reference(const char *name, int64_t version)
{
    return json_sprintf("%s@%lld", name, (long long)version);
}

bool dependencies_note(struct db *db, const char *job, struct error *err)
{
    const struct notes notes = {db, job, err};
    AUTO_JSON json_t *facts = NULL;

    if (!job_facts(db, job, &facts, err))
        return false;
    const json_t *policy = json_object_get(facts, "policy");

    return note_each(&notes, DEPENDENCY_INPUT, json_object_get(facts, "inputs"), "id") &&
           note_each(&notes, DEPENDENCY_INPUT, json_object_get(facts, "inputs"), "digest") &&
           note_made(
               &notes, DEPENDENCY_POLICY,
               policy_reference(json_get_text(policy, "name"), json_get_int(policy, "version"))) &&
           note(&notes, DEPENDENCY_ENVIRONMENT, json_get_text(facts, "environment")) &&
           note_validators(&notes, json_object_get(facts, "checks")) &&
           note_each(&notes, DEPENDENCY_REPORT, json_object_get(facts, "files"), "digest") &&
           note_digests(&notes, facts);
}

bool dependencies_note_disposal(struct db *db, const char *job, struct error *err)
{
    return db_run(db, err,
                  "INSERT INTO job_dependencies (job, kind, name) SELECT job, '" DEPENDENCY_DIGEST
                  "', name"
                  " FROM job_dependencies WHERE job = $1 AND kind = $2 ON CONFLICT DO NOTHING",
                  job, DEPENDENCY_REPORT) &&
           db_run(db, err, "DELETE FROM job_dependencies WHERE job = $1 AND kind = $2", job,
                  DEPENDENCY_REPORT);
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
