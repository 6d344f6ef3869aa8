#include "common/policy/policy.h"
#include "tests/unit/unit.h"

#define HEAD                                                                                       \
    "name: sample\nclassification: internal\noutputs:\n"                                           \
    "  a.csv: {fields: [{name: kind, type: string}, {name: sum, type: number, scale: 2}]}\n"
#define SECOND "  b.csv: {fields: [{name: id, type: integer}]}\n"

static void test_a_policy_with_no_report_gets_a_plain_one(void **state)
{
    (void)state;
    AUTO_POLICY struct policy policy = {0};
    struct error err;

    assert_true(policy_parse(SLICE(HEAD), "p.yaml", &policy, &err));
    const struct report_table *table = report_table_of(&policy.report, policy.outputs);

    assert_string_equal(policy.report.title, "sample");
    assert_int_equal(table->columns.count, 2);
    assert_true(table->summary_by == NO_COLUMN && !table->chart.shown);
}

static void test_each_of_several_tables_has_its_own_section(void **state)
{
    (void)state;
    AUTO_POLICY struct policy policy = {0};
    struct error err;

    assert_true(
        policy_parse(SLICE(HEAD SECOND "report: {tables: {b.csv: {title: B, totals: [id]}}}"),
                     "p.yaml", &policy, &err));
    assert_int_equal(policy.report.tables[0].total_count, 0);
    assert_int_equal(policy.report.tables[1].total_count, 1);
    assert_string_equal(policy.report.tables[1].title, "B");
}

static void test_each_mistake_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {HEAD "report: {totals: [summ]}", "Did you mean \"sum\""},
        {HEAD "report: {totals: [kind]}", "cannot be summed"},
        {HEAD "report: {columns: [sum, sum]}", "twice"},
        {HEAD "report: {chart: {}}", "Add summaryBy"},
        {HEAD "report: {summaryBy: kind, chart: {value: sum}}", "to totals"},
        {HEAD "report: {summaryBy: kind, chart: {type: pie}}", "bar"},
        {HEAD "report: {title: \"\"}", "1 to 200"},
        {HEAD "report: {tables: {c.csv: {}}}", "c.csv"},
        {HEAD SECOND "report: {totals: [sum]}", "which table"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO_POLICY struct policy policy = {0};
        struct error err;

        assert_false(policy_parse(slice_text(cases[i][0]), "p.yaml", &policy, &err));
        assert_non_null(strstr(err.text, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_policy_with_no_report_gets_a_plain_one),
        cmocka_unit_test(test_each_of_several_tables_has_its_own_section),
        cmocka_unit_test(test_each_mistake_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
