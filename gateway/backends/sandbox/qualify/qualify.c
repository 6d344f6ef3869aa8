#include "backends/sandbox/qualify/qualify.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include "backends/sandbox/qualify/probe.h"
#include "backends/sandbox/tree.h"
#include "common/base/io.h"
#include "state/audit/audit.h"

enum { EVIDENCE_FORMAT = 1, LOCK_PAUSE_MS = 20 };

void qualification_free(struct qualification *qualification)
{
    json_release(&qualification->evidence);
}

const json_t *qualification_failure(const struct qualification *qualification)
{
    json_t *check;
    size_t i;

    json_array_foreach (json_object_get(qualification->evidence, "checks"), i, check)
        if (json_text_is(json_object_get(check, "result"), RESULT_FAIL))
            return check;
    return NULL;
}

static json_t *describe_host(void)
{
    struct utsname host;

    return uname(&host) < 0 ? NULL
                            : json_pack("{ss ss ss ss si}", "name", host.nodename, "kernel",
                                        host.release, "kernel_build", host.version, "architecture",
                                        host.machine, "uid", (int)geteuid());
}

/* Probes bring their own budgets and policy, so a profile's are no part of this. */
static json_t *describe_basis(const struct sandbox *sandbox, const struct profile *profile)
{
    const json_t *survey = sandbox->survey, *environment = sandbox->environment;

    return json_pack(
        "{so s{ss ss ss} ss s{ss? ss ss} so sb so}", "host", describe_host(), "runtime", "name",
        sandbox->runtime, "version", json_get_text(survey, "runtime_version"), "digest",
        json_get_text(survey, "runtime_digest"), "executor",
        json_get_text(survey, "executor_digest"), "environment", "name",
        json_get_text(environment, "name"), "digest", json_get_text(environment, "digest"),
        "python", json_get_text(environment, "python_version"), "enforced_by",
        sandbox_enforcement(sandbox), "broker", profile->broker != NULL, "unreachable",
        json_array_of_texts(sandbox->settings.unreachable));
}

static bool digest_text_of(const json_t *value, struct digest_text *out, struct error *err)
{
    struct digest digest;

    if (!digest_json(value, &digest, err))
        return false;
    *out = digest_format(&digest);
    return true;
}

static bool keep(struct store *store, const struct qualified *subject,
                 const struct qualification *qualification, struct error *err)
{
    struct audit_event event = {OPERATOR_TENANT, "qualification-recorded", ACTOR_GATEWAY, NULL};
    const json_t *evidence = qualification->evidence;
    AUTO_JSON json_t *added = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest_text basis;

    if (!digest_text_of(json_object_get(evidence, "basis"), &basis, err) ||
        !db_begin(store, &db, err) ||
        !db_one(db, &added, err,
                "INSERT INTO qualifications (profile, version, digest, basis, evidence_json,"
                " qualified_at) VALUES ($1, $2, $3, $4, $5,"
                " COALESCE((SELECT MIN(qualified_at) FROM qualifications WHERE digest = $3), $6))"
                " ON CONFLICT DO NOTHING RETURNING digest",
                subject->name, (int64_t)subject->version, qualification->digest.text, basis.text,
                evidence, clock_now()))
        return false;
    return !added || (audit_record(db, &event,
                                   json_pack("{ss sI ss sb}", "profile", subject->name, "version",
                                             (json_int_t)subject->version, "digest",
                                             qualification->digest.text, "passed",
                                             json_get_bool(evidence, "passed")),
                                   err) &&
                      db_commit(db, err));
}

bool qualification_recall(struct store *store, const struct qualified *subject,
                          struct qualification *out, struct error *err)
{
    const json_t *basis = subject->basis;
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;
    struct digest_text key;

    if (!digest_text_of(basis, &key, err) || !db_connect(store, &db, err) ||
        !db_one(
            db, &row, err,
            "SELECT digest, evidence_json,"
            " CASE WHEN profile = $2 AND version = $3 THEN 1 ELSE 0 END AS own"
            " FROM qualifications WHERE basis = $1 ORDER BY qualified_at DESC, own DESC LIMIT 1",
            key.text, subject->name, (int64_t)subject->version))
        return false;
    db_release(&db);
    json_t *evidence = json_object_get(row, "evidence");

    if (!json_get_bool(evidence, "passed") ||
        !json_equal(json_object_get(evidence, "basis"), basis))
        return true;
    if (!digest_text_of(evidence, &out->digest, err))
        return false;
    if (!json_text_is(json_object_get(row, "digest"), out->digest.text))
        return true;
    out->evidence = json_incref(evidence);
    return json_get_int(row, "own") || keep(store, subject, out, err);
}

bool qualification_record(struct store *store, const struct qualified *subject, json_t *checks,
                          struct qualification *out, struct error *err)
{
    out->evidence =
        json_pack("{si ss sO sO}", "format", EVIDENCE_FORMAT, "at", clock_format(clock_now()).text,
                  "basis", subject->basis, "checks", checks);
    return json_put(out->evidence, "passed", json_boolean(!qualification_failure(out)), err) &&
           digest_text_of(out->evidence, &out->digest, err) && keep(store, subject, out, err);
}

static bool recall(const struct sandbox *sandbox, const struct profile *profile,
                   struct qualification *out, struct error *err)
{
    AUTO_JSON json_t *basis = describe_basis(sandbox, profile);

    return qualification_recall(sandbox->gateway->store,
                                &(struct qualified){profile->name, profile->version, basis}, out,
                                err);
}

static bool is_cancelled(int cancel, int wait_ms, struct error *err)
{
    struct pollfd watch = {cancel, POLLIN, 0};

    if (poll(&watch, 1, wait_ms) <= 0)
        return false;
    error_set(err, ERROR_GONE, "the qualification was cancelled");
    return true;
}

bool qualify_now(const struct sandbox *sandbox, const struct profile *profile, int cancel,
                 struct qualification *out, struct error *err)
{
    AUTO_JSON json_t *basis = describe_basis(sandbox, profile);
    AUTO_JSON json_t *checks = NULL;

    return probes_run(sandbox, profile, cancel, &checks, err) && !is_cancelled(cancel, 0, err) &&
           qualification_record(sandbox->gateway->store,
                                &(struct qualified){profile->name, profile->version, basis}, checks,
                                out, err);
}

/* Jobs that arrive together wait for one qualification. The lock goes with the descriptor. */
static bool take_turn(const struct sandbox *sandbox, int cancel, int *lock, struct error *err)
{
    struct path cache = path_format("%s/cache", sandbox->gateway->config.state);

    if (!io_make_folder(cache.text, err))
        return false;
    *lock = open(path_format("%s/%s.lock", cache.text, sandbox->runtime).text,
                 O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    while (*lock >= 0) {
        if (flock(*lock, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            break;
        if (is_cancelled(cancel, LOCK_PAUSE_MS, err))
            return false;
    }
    return fail_errno(err, "lock a file in %s", cache.text);
}

bool qualify_if_needed(const struct sandbox *sandbox, const struct profile *profile, int cancel,
                       struct qualification *out, struct error *err)
{
    AUTO_CLOSE int lock = -1;

    if (!recall(sandbox, profile, out, err))
        return false;
    return out->evidence ||
           (take_turn(sandbox, cancel, &lock, err) && recall(sandbox, profile, out, err) &&
            (out->evidence || qualify_now(sandbox, profile, cancel, out, err)));
}
