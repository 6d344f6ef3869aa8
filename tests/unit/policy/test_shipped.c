#include "common/policy/policy.h"
#include "tests/unit/unit.h"

static void load(const char *path, struct policy *policy)
{
    struct error err = {0};

    if (!policy_load(path, policy, &err))
        assert_string_equal(err.text, "no error");
}

static void test_shipped_policies_read_the_same_once_stored(void **state)
{
    (void)state;
    for (const char *const *path =
             NAMES("policies/invoice-reconciliation.yaml", "policies/general-review.yaml",
                   "policies/grouped-spending.yaml", "policies/payment-summary.yaml");
         *path; path++) {
        AUTO_POLICY struct policy written = {0}, stored = {0};
        AUTO_BUFFER struct buffer text = buffer_new(MIB);
        AUTO_JSON json_t *document = NULL;
        struct error err;

        load(*path, &written);
        assert_true(json_write(written.document, &text, &err));
        assert_true(json_parse(buffer_slice(&text), &document, &err));
        assert_true(policy_from_json(document, &stored, &err));
        AUTO_JSON json_t *before = policy_coverage(&written), *after = policy_coverage(&stored);

        assert_true(json_equal(before, after));
        assert_int_equal(json_get_int(document, "language"), 1);
    }
}

static void test_reconciliation_leaves_no_column_free(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    load("policies/invoice-reconciliation.yaml", &policy);
    AUTO_JSON json_t *coverage = policy_coverage(&policy);

    assert_int_equal(json_array_size(coverage), 5);
    for (size_t i = 0; i < 5; i++)
        assert_string_equal(json_get_text(json_array_get(coverage, i), "coverage"), "recomputed");
}

static void test_general_review_takes_any_name_with_two_approvals(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    load("policies/general-review.yaml", &policy);
    assert_non_null(policy_output(&policy, SLICE(".notes")));
    assert_true(policy_output(&policy, SLICE("charts/2026/a.png"))->original);
    assert_int_equal(policy.release.approvals, 2);
    assert_int_equal(policy.release.approvals_on_hold, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shipped_policies_read_the_same_once_stored),
        cmocka_unit_test(test_reconciliation_leaves_no_column_free),
        cmocka_unit_test(test_general_review_takes_any_name_with_two_approvals),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
