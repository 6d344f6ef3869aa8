#include "flow/lifecycle/statement.h"

#include "common/base/clock.h"
#include "common/crypto/digest.h"
#include "common/crypto/random.h"
#include "flow/tasks/uploads.h"
#include "state/jobs/job.h"

#define STATEMENT_MAX_BYTES (8 * MIB)

/* For json_pack's "O*", which leaves a NULL member out. */
static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);

    return json_is_null(value) ? NULL : value;
}

static json_t *describe_checks(const json_t *verdict)
{
    json_t *checks = json_array(), *check;
    size_t i;

    json_array_foreach (json_object_get(verdict, "checks"), i, check)
        if (json_array_append_new(
                checks, json_pack("{sO sO sO* sO*}", "name", member(check, "name"), "outcome",
                                  member(check, "outcome"), "version", member(check, "version"),
                                  "action", member(check, "action"))) != 0)
            json_release(&checks);
    return checks;
}

static json_t *describe_catalog(const json_t *row, const char *name, const char *version,
                                const char *digest)
{
    return json_pack("{sO sO sO}", "name", member(row, name), "version", member(row, version),
                     "digest", member(row, digest));
}

static bool add_source(const json_t *row, json_t *facts, struct error *err)
{
    const json_t *source = json_object_get(row, "source"), *code = member(source, "code");
    const json_t *producer = member(row, "producer"), *plan = member(source, "plan");
    struct digest digest;

    if (plan &&
        !(digest_json(plan, &digest, err) &&
          json_put(facts, "plan", json_pack("{ss}", "digest", digest_format(&digest).text), err)))
        return false;
    if (code &&
        !digest_bytes(slice_of(json_string_value(code), json_string_length(code)), &digest, err))
        return false;
    json_t *more =
        json_pack("{ss* ss* sO* ss* ss*}", "code", code ? digest_format(&digest).text : NULL,
                  "backend", json_get_text(member(source, "pull"), "backend"), "producer", producer,
                  "environment", json_get_text(producer, "environment"), "qualification",
                  json_get_text(producer, "qualification"));

    return json_object_update_new(facts, more) == 0 || fail_memory(err);
}

/* A verdict with no digest is that of an inspection that did not finish, and binds nothing. */
static bool add_verdict(const json_t *row, json_t *facts, struct error *err)
{
    const json_t *verdict = json_object_get(row, "verdict");

    if (!member(row, "verdict_digest") || !member(row, "verdict"))
        return true;
    json_t *more = json_pack(
        "{s{sO sO sO* sO* sO*} so sO* sO* sO* sO*}", "verdict", "digest",
        member(row, "verdict_digest"), "outcome", member(verdict, "verdict"), "approvals_needed",
        member(verdict, "approvals_needed"), "free_bits", member(verdict, "free_bits"),
        "approval_waived", member(verdict, "approval_waived"), "checks", describe_checks(verdict),
        "snapshot", member(verdict, "snapshot"), "signatures", member(verdict, "signatures"),
        "classification", member(verdict, "classification"), "files",
        member(verdict, "deliverables"));

    return json_object_update_new(facts, more) == 0 || fail_memory(err);
}

static bool list_inputs(struct db *db, const char *id, json_t *inputs, struct error *err)
{
    AUTO_TASK struct task task = {.id = id};

    if (!uploads_load(db, &task, err))
        return false;
    for (size_t i = 0; i < json_array_size(task.uploads); i++)
        if (!json_push(inputs, uploads_describe(json_array_get(task.uploads, i)), err))
            return false;
    return true;
}

bool job_facts(struct db *db, const char *job, json_t **out, struct error *err)
{
    AUTO_JSON json_t *inputs = json_array();
    AUTO_JSON json_t *row = NULL;

    if (!db_one(
            db, &row, err,
            "SELECT jobs.tenant, task, attempt, source_json, producer_json, verdict_json,"
            " brief_json, verdict_digest, classification, users.name AS requester, profile_name,"
            " profile_version, profiles.digest AS profile_digest, policy_name, policy_version,"
            " policies.digest AS policy_digest FROM jobs JOIN tasks ON tasks.id = task"
            " JOIN users ON users.id = tasks.requester"
            " JOIN profiles ON profiles.name = profile_name"
            " AND profiles.version = profile_version"
            " JOIN policies ON policies.tenant = tasks.tenant AND policies.name = policy_name"
            " AND policies.version = policy_version WHERE jobs.id = $1",
            job) ||
        (!row && !fail_as(err, ERROR_NOT_FOUND, "there is no such job")) ||
        !list_inputs(db, json_get_text(row, "task"), inputs, err))
        return false;
    *out = json_pack(
        "{ss sO sO sO sO sO sO so so s[]}", "job", job, "tenant", member(row, "tenant"), "task",
        member(row, "task"), "attempt", member(row, "attempt"), "requester",
        member(row, "requester"), "classification", member(row, "classification"), "inputs", inputs,
        "profile", describe_catalog(row, "profile_name", "profile_version", "profile_digest"),
        "policy", describe_catalog(row, "policy_name", "policy_version", "policy_digest"),
        "checks");
    return (!member(row, BRIEF_KEY) ||
            json_put(*out, BRIEF_KEY, json_incref(member(row, BRIEF_KEY)), err)) &&
           add_source(row, *out, err) && add_verdict(row, *out, err);
}

static bool add_subject(json_t *subjects, const char *name, const char *digest, struct error *err)
{
    struct digest parsed;

    if (!digest_parse(digest, &parsed))
        return fail(err, "a receipt's subject has no digest");
    return json_push(
        subjects,
        json_pack("{ss s{ss}}", "name", name, "digest", "sha256", digest_hex(&parsed).text), err);
}

static bool describe_release(struct db *db, const json_t *details, json_t *facts, json_t *subjects,
                             struct error *err)
{
    json_t *approvals = member(details, "approvals"), *recipients, *file;
    size_t i;

    json_array_foreach (json_object_get(facts, "files"), i, file)
        if (!add_subject(subjects, json_get_text(file, "name"), json_get_text(file, "digest"), err))
            return false;
    return json_put(facts, "release", json_incref(member(details, "release")), err) &&
           json_put(facts, "approvals", approvals ? json_incref(approvals) : json_array(), err) &&
           db_all(db, &recipients, err,
                  "SELECT name FROM task_recipients JOIN users ON id = recipient WHERE task = $1"
                  " ORDER BY name",
                  json_get_text(facts, "task")) &&
           json_put(facts, "recipients", recipients, err);
}

/* Its subject is never a report, so no tool can take a rejection for that report's receipt. */
static bool describe_rejection(const json_t *details, json_t *facts, json_t *subjects,
                               struct error *err)
{
    const char *snapshot = json_get_text(facts, "snapshot"), *code = json_get_text(details, "code");
    struct digest job;

    if (!json_put(facts, "reason", json_string(code ? code : "rejected"), err))
        return false;
    if (snapshot)
        return add_subject(subjects, "snapshot", snapshot, err);
    return digest_bytes(slice_text(json_get_text(facts, "job")), &job, err) &&
           add_subject(subjects, "job", digest_format(&job).text, err);
}

/* The salt keeps the digest in the leaf from confirming a guess at the rest. */
static bool write_statement(struct db *db, const struct audit_event *event, const json_t *details,
                            struct buffer *out, struct error *err)
{
    bool is_release = strcmp(event->type, job_state_names[JOB_RELEASED]) == 0;
    AUTO_JSON json_t *subjects = json_array();
    AUTO_JSON json_t *facts = NULL;
    struct secret salt;

    if (!secret_new("salt", &salt, err) || !job_facts(db, event->job, &facts, err) ||
        !(is_release ? describe_release(db, details, facts, subjects, err)
                     : describe_rejection(details, facts, subjects, err)))
        return false;
    json_object_del(facts, "files");
    if (json_object_update_new(facts,
                               json_pack("{ss ss ss ss ss}", "decision", event->type, "decided_by",
                                         event->actor, "decided_at", clock_format(clock_now()).text,
                                         "gateway", "lazaret " LAZARET_VERSION, "salt", salt.text)))
        return fail_memory(err);
    AUTO_JSON json_t *statement =
        json_pack("{ss sO ss sO}", "_type", STATEMENT_TYPE, "subject", subjects, "predicateType",
                  is_release ? PREDICATE_RELEASE : PREDICATE_REJECTION, "predicate", facts);

    return json_write(statement, out, err);
}

bool statement_record(struct db *db, const struct audit_event *event, json_t *details,
                      struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(STATEMENT_MAX_BYTES);
    AUTO_JSON json_t *owned = details;

    return (owned || fail_memory(err)) && write_statement(db, event, owned, &text, err) &&
           audit_record_decision(db, event, TAKE(owned), buffer_text(&text), err) &&
           db_run(db, err,
                  "UPDATE tasks SET needs_schedule = 1"
                  " WHERE id = (SELECT task FROM jobs WHERE id = $1)",
                  event->job);
}
