#include "common/base/clock.h"
#include "common/policy/policy.h"
#include "tests/unit/unit.h"

/* Each case edits this policy, which is sound. */
static const char sound[] =
    "name: sample\n"
    "inputs:\n"
    "  ledger:\n"
    "    fields: [{name: id}, {name: amount, type: number, scale: 2}]\n"
    "  bank: {like: ledger}\n"
    "outputs:\n"
    "  out.csv:\n"
    "    primaryKey: [id]\n"
    "    fields:\n"
    "      - {name: id}\n"
    "      - {name: status}\n"
    "      - {name: difference, scale: 2, type: number}\n"
    "      - {name: note}\n"
    "    rules:\n"
    "      - name: first\n"
    "        reconcile: {left: ledger, right: bank, key: [id], compare: amount}\n"
    "      - {name: second, sql: SELECT 1, onFailure: hold}\n"
    "release: {formats: [html, csv, xlsx, pdf], linkLifetime: 24h}\n";

static bool parse_edited(const char *old, const char *new, struct policy *policy, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    const char *at = strstr(sound, old);

    assert_non_null(at);
    buffer_printf(&text, "%.*s%s%s", (int)(at - sound), sound, new, at + strlen(old));
    return policy_parse(buffer_slice(&text), "p.yaml", policy, err);
}

static void must_parse(const char *old, const char *new, struct policy *policy)
{
    struct error err = {0};

    if (!parse_edited(old, new, policy, &err))
        assert_string_equal(err.text, "no error");
}

static const struct {
    const char *old, *new, *error;
} slips[] = {
    {"outputs:", "ouputs:", "p.yaml:6:1: unknown key \"ouputs\". Did you mean \"outputs\"?"},
    {"primaryKey", "primarykey", "p.yaml:8:5: unknown key \"primarykey\". Did you mean"},
    {"compare: amount", "compare: amuont",
     "p.yaml:16:59: unknown column \"amuont\". Did you mean \"amount\"?"},
    {"right: bank", "right: bnak", "unknown input \"bnak\". Did you mean \"bank\"?"},
    {"right: bank", "right: ledger", "left and right are the same input"},
    {"name: sample\n", "", "\"name\" is missing"},
    {"name: sample", "language: 2\nname: sample", "language must be at most 1"},
    {"like: ledger", "like: bank", "like must name an input that has fields of its own"},
    {"like: ledger", "like: ledger, fields: []", "fields cannot stand beside like"},
    {"{like: ledger}", "{schema: bank.json}", "cannot name a file"},
    {"{name: note}", "{name: note, bareNumber: false}", "always bare"},
    {"{name: id}, {name: amount,", "{name: id}, {bareNumber: false, name: amount,", "read 5k as 5"},
    {"{name: note}", "{name: id}", "two fields are named \"id\""},
    {"{name: note}", "{name: note, type: strnig}", "Did you mean \"string\"?"},
    {"{name: note}", "{name: note, scale: 2}", "only a number has a scale"},
    {"{name: note}", "{name: note, neverRelease: true}", "marks a column of an input"},
    {"{name: note}", "{name: note, constraints: {requried: true}}", "Did you mean \"required\"?"},
    {"{name: note}", "{name: note, type: integer, constraints: {minimum: 1.5}}",
     "at most 0 decimals"},
    {"{name: status}", "{name: status, constraints: {enum: [ok]}}", "lacks the status"},
    {"scale: 2, type", "scale: 3, type", "cannot be compared with \"amount\""},
    {"compare: amount", "compare: amount, tolerance: 0.001", "in at most 2 decimals"},
    {"compare: amount", "compare: amount, tolerance: -1", "must be zero or more"},
    {"compare: amount", "compare: {field: amount, left: nope}", "unknown column \"nope\""},
    {"compare: amount", "compare: amount, status: difference", "must have type string"},
    {"key: [id], c", "key: [id, id], c", "names \"id\" twice"},
    {"name: second", "name: first", "two rules are named \"first\""},
    {"name: second", "name: malware", "the name of a built-in check"},
    {"name: second", "name: \"a\\tb\"", "a rule's name is one line"},
    {"name: second", "name: pdf-text", "the name of a built-in check"},
    {"formats: [", "formats: !!set [", "p.yaml:18:20: YAML tags are not supported"},
    {"release: {", "release: !mine {", "YAML tags are not supported"},
    {"sql: SELECT 1, ", "", "a rule needs exactly one of"},
    {"sql: SELECT 1", "totals: {from: bank, sum: [id]}", "exact arithmetic on \"id\""},
    {"sql: SELECT 1", "totals: {from: bank, count: note}", "a column of type integer"},
    {"sql: SELECT 1", "copy: {from: bank, fields: id, ifAbsent: empty}", "needs a key"},
    {"onFailure: hold", "onFailure: allow", "unknown onFailure \"allow\""},
    {"out.csv", "bank.csv", "two tables are called bank in SQL"},
    {"out.csv", "../out.csv", "within the outputs folder"},
    {"primaryKey: [id]", "foreignKeys: [{fields: id, reference: {resource: legder}}]",
     "Did you mean \"ledger\"?"},
    {"outputs:", "outputs:\n  a.txt: {maxRows: 1}", "maxRows is for tables"},
    {"outputs:", "outputs:\n  a.txt: {rules: [{name: x, sql: y}]}", "rules need an output with"},
    {"pdf", "docx", "unknown format \"docx\""},
    {"24h", "31d", "linkLifetime must be at most 30d"},
    {"24h", "24h, approvals: 2, approvalsOnHold: 1", "approvalsOnHold must be at least 2"},
    {"24h", "24h, recipients: {users: []}", "recipients names nobody"},
};

static void test_each_slip_is_an_error_that_names_it(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(slips); i++) {
        AUTO_POLICY struct policy policy = {0};
        struct error err = {0};
        bool parsed = parse_edited(slips[i].old, slips[i].new, &policy, &err);

        if (parsed || !strstr(err.text, slips[i].error))
            assert_string_equal(err.text, slips[i].error);
        assert_int_equal(err.kind, ERROR_INVALID);
    }
}

static void test_defaults_are_the_strict_ones(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    must_parse("", "", &policy);
    assert_int_equal(policy.classification, CLASS_CONFIDENTIAL);
    assert_true(policy.outputs[0].required);
    assert_false(policy.outputs[0].original);
    assert_int_equal(policy.outputs[0].rules[0].action, ACTION_REJECT);
    assert_false(policy.outputs[0].rules[0].reconcile.sums_repeats);
    assert_int_equal(policy_input(&policy, "bank")->key.count, 1);
    assert_int_equal(policy.release.approvals_on_hold, 1);
}

static void test_release_and_retention_terms_are_read(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    must_parse("24h}",
               "2h, maxDownloads: 3, renewable: true, recipients: {groups: audit}}\n"
               "requireObserved: true\nretention: {inputs: 30d, logs: 0}",
               &policy);
    assert_int_equal(policy.release.link_lifetime_ms, 2 * HOUR_MS);
    assert_int_equal(policy.release.max_downloads, 3);
    assert_true(policy.release.renewable && policy.require_observed);
    assert_string_equal(policy.release.recipient_groups[0], "audit");
    assert_int_equal(policy.retention.inputs_ms, 30 * DAY_MS);
    assert_int_equal(policy.retention.logs_ms, 0);
}

static void test_decimals_in_yaml_stay_exact(void **state)
{
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    must_parse("compare: amount", "compare: amount, tolerance: 0.29", &policy);
    assert_int_equal(policy.outputs[0].rules[0].reconcile.compared[0].tolerance, 29);
}

static void test_a_file_belongs_to_the_most_specific_output(void **state)
{
    static const char *const owners[][2] = {
        {"out.csv", "out.csv"},     {"other.csv", "*.csv"}, {"a/other.csv", NULL},
        {"out-1.csv", "out-*.csv"}, {"a.png", "**/*.png"},  {"a/b/c.png", "**/*.png"},
        {"out.csv.exe", NULL},      {"OUT.CSV", NULL},
    };
    AUTO_POLICY struct policy policy = {0};

    (void)state;
    must_parse("outputs:", "outputs:\n  '*.csv':\n  '**/*.png': {}\n  out-*.csv: {}", &policy);
    for (size_t i = 0; i < COUNT(owners); i++) {
        const struct output *output = policy_output(&policy, slice_text(owners[i][0]));

        assert_string_equal(output ? output->pattern : "none",
                            owners[i][1] ? owners[i][1] : "none");
    }
    assert_null(policy_output(&policy, SLICE("out.csv\0.exe")));
}

static void test_coverage_counts_only_what_rejects(void **state)
{
    static const struct {
        const char *old, *new, *note;
    } cases[] = {
        {"", "", "free"},
        {"{name: note}", "{name: note, constraints: {enum: [a, b]}}", "constrained"},
        {"sql: SELECT 1, onFailure: hold", "sql: {equals: q, columns: [id, note]}", "recomputed"},
        /* Without the key, the job chooses which row gets which note. */
        {"sql: SELECT 1, onFailure: hold", "sql: {equals: q, columns: note}", "constrained"},
        {"sql: SELECT 1", "sql: {equals: q, columns: note}", "free"},
        {"sql: SELECT 1, onFailure: hold", "copy: {from: bank, fields: {note: id}}", "constrained"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO_POLICY struct policy policy = {0};

        must_parse(cases[i].old, cases[i].new, &policy);
        AUTO_JSON json_t *coverage = policy_coverage(&policy);

        assert_string_equal(json_get_text(json_array_get(coverage, 3), "coverage"), cases[i].note);
    }
}

/* Puts `odd` in place of each value beneath `container` in turn. Returns how many were refused. */
static size_t replace_each(json_t *document, json_t *container, json_t *odd)
{
    void *member = json_object_iter(container);
    size_t refused = 0;

    for (size_t i = 0; member || i < json_array_size(container); i++) {
        AUTO_JSON json_t *value =
            json_incref(member ? json_object_iter_value(member) : json_array_get(container, i));
        AUTO_POLICY struct policy policy = {0};
        struct error err;

        member ? json_object_iter_set(container, member, odd) : json_array_set(container, i, odd);
        if (!policy_from_json(document, &policy, &err)) {
            assert_int_equal(err.kind, ERROR_INVALID);
            refused++;
        }
        member ? json_object_iter_set(container, member, value)
               : json_array_set(container, i, value);
        refused += replace_each(document, value, odd);
        member = json_object_iter_next(container, member);
    }
    return refused;
}

static void test_a_value_of_the_wrong_shape_anywhere_is_an_ordinary_error(void **state)
{
    AUTO_JSON json_t *odd = json_loads("[null, -1, \"\", [], {}, [[]], [null]]", 0, NULL);

    (void)state;
    for (const char *const *path =
             NAMES("policies/invoice-reconciliation.yaml", "policies/grouped-spending.yaml",
                   "policies/payment-summary.yaml");
         *path; path++) {
        AUTO_POLICY struct policy policy = {0};
        struct error err;

        assert_true(policy_load(*path, &policy, &err));
        for (size_t i = 0; i < json_array_size(odd); i++)
            assert_true(replace_each(policy.document, policy.document, json_array_get(odd, i)) >
                        10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_slip_is_an_error_that_names_it),
        cmocka_unit_test(test_defaults_are_the_strict_ones),
        cmocka_unit_test(test_release_and_retention_terms_are_read),
        cmocka_unit_test(test_decimals_in_yaml_stay_exact),
        cmocka_unit_test(test_a_file_belongs_to_the_most_specific_output),
        cmocka_unit_test(test_coverage_counts_only_what_rejects),
        cmocka_unit_test(test_a_value_of_the_wrong_shape_anywhere_is_an_ordinary_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
