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
    assert_int_equal(table->view.columns.count, 2);
    assert_true(table->summary_by == NO_COLUMN && !table->chart);
}

static void test_each_of_several_tables_has_its_own_section(void **state)
{
    (void)state;
    AUTO_POLICY struct policy policy = {0};
    struct error err;

    assert_true(
        policy_parse(SLICE(HEAD SECOND "report: {tables: {b.csv: {title: B, totals: [id]}}}"),
                     "p.yaml", &policy, &err));
    assert_int_equal(policy.report.tables[0].view.totals.count, 0);
    assert_int_equal(policy.report.tables[1].view.totals.count, 1);
    assert_string_equal(policy.report.tables[1].view.title, "B");
}

static void test_the_text_is_split_into_words_figures_and_what_it_places(void **state)
{
    (void)state;
    AUTO_POLICY struct policy policy = {0};
    struct error err;

    assert_true(policy_parse(SLICE(HEAD "title: Why\ntext: |\n  Top: {{ a.\"sum\"[big one] }}.\n"
                                        "  {{chart a type=line x=kind y=sum title='A b'}}\n"
                                        "  {{table a.csv sort=-sum, kind limit=10}}"),
                             "p.yaml", &policy, &err));
    const struct report_part *parts = policy.report.parts;

    assert_string_equal(policy.report.title, "Why");
    assert_int_equal(policy.report.part_count, 6);
    assert_true(slice_is(parts[0].words, "Top: "));
    assert_true(parts[1].kind == PART_FIGURE && parts[1].figure.column == 1);
    assert_string_equal(parts[1].figure.row, "big one");
    assert_true(parts[3].chart.type == CHART_LINE && parts[3].chart.y.at[0] == 1);
    assert_string_equal(parts[3].chart.title, "A b");
    assert_true(parts[5].view.sort_count == 2 && parts[5].view.sort[0].descending);
    assert_int_equal(parts[5].view.limit, 10);
}

static void test_columns_of_a_query_are_checked_once_they_are_known(void **state)
{
    (void)state;
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy right = {0};
    AUTO_POLICY struct policy wrong = {0};
    AUTO_JSON json_t *named_n = json_pack("{s[{ss}]}", "t", "name", "n");
    AUTO_JSON json_t *named_m = json_pack("{s[{ss}]}", "t", "name", "m");
    struct error err;

    assert_true(policy_parse(SLICE("name: sample\ntables: {t: {sql: SELECT 1 AS n}}\n"
                                   "text: '{{sum t.n}} {{table t totals=n subtotalBy=n}}'"),
                             "p.yaml", &policy, &err));
    assert_true(policy_with_fields(&policy, named_n, &right, &err));
    assert_false(policy_with_fields(&policy, named_m, &wrong, &err));
    assert_non_null(strstr(err.text, "unknown column \"n\""));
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
        {HEAD "report: {summaryBy: kind, chart: {type: pie}}", "unknown type"},
        {HEAD "report: {title: \"\"}", "1 to 200"},
        {HEAD "report: {tables: {c.csv: {}}}", "c.csv"},
        {HEAD SECOND "report: {totals: [sum]}", "which table"},
        {HEAD "title: A\nreport: {title: B}", "Keep one"},
        {HEAD "report: {sort: -summ}", "Did you mean \"sum\""},
        {HEAD "report: {subtotalBy: kind}", "needs totals"},
        {HEAD "report: {display: {sum: {currency: \"9\"}}}", "a sign such as"},
        {HEAD "report: {pivot: {rows: kind}}", "\"columns\" is missing"},
        {HEAD "text: '{{b.sum}}'", "unknown table \"b\""},
        {HEAD "text: '{{a.summ}}'", "(in {{a.summ}})"},
        {HEAD "text: '{{notes a.csv}}'", "is a table"},
        {HEAD "text: '{{picture p.png}} {{notes p.png}}'", "twice"},
        {HEAD "text: '{{picture ../*.png}}'", "a file's name must be"},
        {HEAD "text: '{{a}}'", "say which column"},
        {HEAD "text: '{{a.sum extra}}'", "goes on too long"},
        {HEAD "text: '{{a.sum'", "has no }}"},
        {HEAD "text: '{{a.sum[x}}'", "] is missing"},
        {HEAD "text: '{{tabel a}}'", "Did you mean \"table\""},
        {HEAD "text: '{{sum a.kind}}'", "cannot be summed"},
        {HEAD "text: '{{chart a y=sum}}'", "\"x\" is missing"},
        {HEAD "text: '{{chart a x=kind x=sum}}'", "each option once"},
        {HEAD "text: '{{chart a x=kind colour=red}}'", "unknown key"},
        {HEAD "text: '{{chart a type=scatter x=sum}}'", "needs x and y"},
        {HEAD "text: '{{table a title=\"A}}'", "not closed"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO_POLICY struct policy policy = {0};
        struct error err;

        assert_false(policy_parse(slice_text(cases[i][0]), "p.yaml", &policy, &err));
        if (!strstr(err.text, cases[i][1]))
            assert_string_equal(err.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_policy_with_no_report_gets_a_plain_one),
        cmocka_unit_test(test_each_of_several_tables_has_its_own_section),
        cmocka_unit_test(test_the_text_is_split_into_words_figures_and_what_it_places),
        cmocka_unit_test(test_columns_of_a_query_are_checked_once_they_are_known),
        cmocka_unit_test(test_each_mistake_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
