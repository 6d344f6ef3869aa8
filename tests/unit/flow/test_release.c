/* The last guards before a release, against what no caller asks of them. */
#include "common/crypto/digest.h"
#include "flow/lifecycle/state.h"
#include "flow/releases/release.h"
#include "state/store/driver.h"
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>

#define FOLDER_TEMPLATE "/tmp/lazaret-release-XXXXXX"
#define SOME_DIGEST "sha256:0000000000000000000000000000000000000000000000000000000000000000"

struct fixture {
    char folder[sizeof FOLDER_TEMPLATE];
    struct store *store;
    struct db *db;
    struct error err;
};

static json_t *new_verdict(void)
{
    return json_pack("{ss si s[{ss ss si}]}", "verdict", "pass", "approvals_needed", 1,
                     "deliverables", "name", "a.txt", "digest", SOME_DIGEST, "size", 1);
}

/* Rolls back what came before, and leaves the job "j" in a transaction. Takes `verdict` over. */
static void make_job(struct fixture *f, const char *state, json_t *verdict)
{
    AUTO_JSON json_t *owned = verdict;
    struct digest digest;

    db_release(&f->db);
    assert_true(
        digest_json(owned, &digest, &f->err) && db_begin(f->store, &f->db, &f->err) &&
        db_script(f->db,
                  "INSERT INTO tenants (name, input_defaults_json, created_at)"
                  " VALUES ('t', '{}', 0);"
                  "INSERT INTO users (id, tenant, name, roles_json, groups_json, clearance,"
                  " created_at) VALUES ('u', 't', 'u', '[]', '[]', 'public', 0);"
                  "INSERT INTO policies VALUES ('t', 'p', 1, 'd', '{}', 'u', 0);"
                  "INSERT INTO profiles VALUES ('p', 1, 'd', '{}', 'u', 0);"
                  "INSERT INTO tasks (id, tenant, requester, profile_name, profile_version,"
                  " policy_name, policy_version, classification, created_at)"
                  " VALUES ('task', 't', 'u', 'p', 1, 'p', 1, 'public', 0)",
                  &f->err) &&
        db_run(f->db, &f->err,
               "INSERT INTO jobs (id, tenant, task, attempt, state, source_json, verdict_json,"
               " verdict_digest, created_at) VALUES ('j', 't', 'task', 1, $1, '{}', $2, $3, 0)",
               state, owned, digest_format(&digest).text));
}

static void test_job_moves_only_as_the_table_of_states_says(void **state)
{
    static const char *const allowed[] = {
        [EVENT_ADMITTED] = "admitted",
        [EVENT_STARTED] = "admitted",
        [EVENT_STOPPED] = "running",
        [EVENT_QUARANTINED] = "inspecting",
        [EVENT_RESUMED] = "quarantined",
        [EVENT_INSPECTED] = "inspecting",
        [EVENT_HELD] = "inspecting",
        [EVENT_REJECTED] = "admitted running inspecting quarantined held",
        [EVENT_RELEASED] = "inspecting held",
        [EVENT_DISPOSED] = "held rejected released",
    };
    AUTO_JSON json_t *details = json_pack("{ss}", "release", "r");
    struct fixture *f = *state;

    for (const char *const *from = job_state_names; *from; from++)
        for (enum job_event event = 0; event < COUNT(allowed); event++) {
            make_job(f, *from, new_verdict());
            assert_int_equal(
                job_advance(f->db, "j", &(struct job_change){event, .details = details}, &f->err),
                strstr(allowed[event], *from) != NULL);
        }
    make_job(f, "held", new_verdict()); /* a release that its event does not name */
    assert_false(job_advance(f->db, "j", &(struct job_change){.event = EVENT_RELEASED}, &f->err));
    make_job(f, "no such state", new_verdict());
    assert_false(
        job_advance(f->db, "j", &(struct job_change){EVENT_RELEASED, .details = details}, &f->err));
    assert_false(job_advance(f->db, "k", &(struct job_change){.event = EVENT_DISPOSED}, &f->err));
}

static const char *refusal(struct fixture *f, const char *task, size_t approval_count)
{
    AUTO_JSON json_t *approvals = json_array();

    while (approval_count--)
        json_array_append_new(approvals, json_object());
    return release_create(f->db, &(struct task){.id = task, .tenant = "t"}, "j", approvals, &f->err)
               ? "none"
               : f->err.text;
}

static void test_release_needs_its_own_unchanged_pass_and_every_approval(void **state)
{
    static const char *const faults[][3] = {
        {"verdict", "\"fail\"", "no passing verdict"},
        {"verdict", "\"error\"", "no passing verdict"},
        {"deliverables", "[]", "nothing to deliver"},
        {"approvals_needed", "2", "without its approvals"},
        {"approvals_needed", "null", "approvals_needed cannot be read"},
    };
    struct fixture *f = *state;

    for (size_t i = 0; i < COUNT(faults); i++) {
        json_t *verdict = new_verdict();

        json_object_set_new(verdict, faults[i][0], json_loads(faults[i][1], JSON_DECODE_ANY, NULL));
        make_job(f, "held", verdict);
        assert_non_null(strstr(refusal(f, "task", 1), faults[i][2]));
    }
    make_job(f, "held", new_verdict());
    assert_true(db_run(f->db, &f->err, "UPDATE jobs SET verdict_digest = $1", SOME_DIGEST));
    assert_non_null(strstr(refusal(f, "task", 1), "no longer matches"));

    make_job(f, "held", new_verdict());
    assert_non_null(strstr(refusal(f, "another task", 1), "no passing verdict"));
    assert_non_null(strstr(refusal(f, "task", 0), "without its approvals"));
    assert_string_equal(refusal(f, "task", 1), "none");
    assert_non_null(strstr(refusal(f, "task", 1), "is released cannot be released"));
}

static int set_up(void **state)
{
    static struct fixture fixture = {FOLDER_TEMPLATE, .store = NULL};

    *state = &fixture;
    return !mkdtemp(fixture.folder) || !store_open(fixture.folder, &fixture.store, &fixture.err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;

    db_release(&fixture->db);
    store_close(&fixture->store);
    return nftw(fixture->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_job_moves_only_as_the_table_of_states_says),
        cmocka_unit_test(test_release_needs_its_own_unchanged_pass_and_every_approval),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
