/* A policy that is read once and lent from then on is still the one that the row names. */
#include "state/catalog/catalog.h"
#include "state/catalog/tenant.h"
#include "state/store/cache.h"
#include "tests/unit/state/temporary.h"

struct fixture {
    struct path folder;
    struct store *store;
    struct db *db; /* in a transaction */
    struct error err;
};

static int set_up(void **state)
{
    struct fixture *f = *state = calloc(1, sizeof *f);

    if (!f)
        return -1;
    temporary_open(&f->folder, &f->store);
    assert_true(db_begin(f->store, &f->db, &f->err) && installation_prepare(f->db, &f->err) &&
                tenant_add(f->db, "acme", "test", &f->err));
    return 0;
}

static int tear_down(void **state)
{
    AUTO_FREE struct fixture *f = *state;

    db_release(&f->db);
    return temporary_close(&f->folder, &f->store);
}

static void publish(struct fixture *f, const char *description)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *published = NULL;
    char yaml[128];

    snprintf(yaml, sizeof yaml, "{name: notes, description: '%s', outputs: {a.txt: {}}}",
             description);
    assert_true(policy_parse(slice_text(yaml), "notes.yaml", &policy, &f->err) &&
                catalog_publish_policy(f->db, "acme", &policy, "test", &published, &f->err));
}

static bool read_notes(struct fixture *f, const char *tenant, uint64_t version, struct policy *out)
{
    return catalog_policy(f->db, tenant, "notes", &version, out, &f->err);
}

/* Whether two readers got the same parts. */
static bool expect_notes(struct fixture *f, uint64_t version, const char *description)
{
    AUTO_POLICY struct policy first = {0};
    AUTO_POLICY struct policy second = {0};

    assert_true(read_notes(f, "acme", version, &first) && read_notes(f, "acme", version, &second));
    bool is_shared = first.outputs == second.outputs;

    policy_free(&first);
    assert_string_equal(second.description, description);
    assert_string_equal(json_get_text(second.document, "description"), description);
    return is_shared;
}

static void test_each_version_is_read_once_and_only_by_its_tenant(void **state)
{
    struct fixture *f = *state;
    AUTO_POLICY struct policy policy = {0};

    publish(f, "first");
    assert_true(expect_notes(f, 0, "first"));
    publish(f, "second");
    assert_true(expect_notes(f, 0, "second"));
    assert_true(expect_notes(f, 1, "first"));
    assert_false(read_notes(f, "other", 1, &policy));
    assert_int_equal(f->err.kind, ERROR_NOT_FOUND);
}

static void test_version_that_was_rolled_back_is_not_lent(void **state)
{
    struct fixture *f = *state;

    assert_true(db_run(f->db, &f->err, "SAVEPOINT before"));
    publish(f, "withdrawn");
    assert_true(expect_notes(f, 1, "withdrawn"));
    assert_true(db_run(f->db, &f->err, "ROLLBACK TO before"));
    publish(f, "published");
    assert_true(expect_notes(f, 1, "published"));
}

static void test_changed_document_is_never_used(void **state)
{
    struct fixture *f = *state;
    AUTO_POLICY struct policy policy = {0};

    publish(f, "honest, and read");
    assert_true(expect_notes(f, 1, "honest, and read"));
    publish(f, "honest, and unread");
    assert_true(db_run(f->db, &f->err,
                       "UPDATE policies SET document_json = replace(document_json, $1, $2)",
                       "honest", "forged"));
    assert_true(expect_notes(f, 1, "honest, and read"));
    assert_false(read_notes(f, "acme", 2, &policy));
    assert_non_null(strstr(f->err.text, "no longer matches its digest"));
}

static void test_policy_is_still_read_when_the_cache_is_full(void **state)
{
    struct fixture *f = *state;

    assert_true(cache_keep(f->db, &(struct cache_item){"filler", NULL, free, CACHE_MAX_BYTES}));
    publish(f, "late");
    assert_false(expect_notes(f, 1, "late"));
}

static void test_budget_that_one_reader_lowers_stays_for_the_next(void **state)
{
    struct fixture *f = *state;

    for (int i = 0; i < 3; i++) {
        AUTO_PROFILE struct profile profile = {0};

        assert_true(catalog_profile(f->db, "reconciliation", 1, &profile, &f->err));
        assert_int_equal(profile.cpus, 2);
        profile.cpus = 1;
    }
}

#define WITH_CATALOG(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_CATALOG(test_each_version_is_read_once_and_only_by_its_tenant),
        WITH_CATALOG(test_version_that_was_rolled_back_is_not_lent),
        WITH_CATALOG(test_changed_document_is_never_used),
        WITH_CATALOG(test_policy_is_still_read_when_the_cache_is_full),
        WITH_CATALOG(test_budget_that_one_reader_lowers_stays_for_the_next),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
