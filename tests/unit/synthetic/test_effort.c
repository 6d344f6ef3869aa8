#include "tests/unit/unit.h"
#include "validators/synthetic/synthetic.h"

/* A minimumGroupSize of 600 asks for the most rows that are ever made up. */
static bool makes_exports(const char *constraints, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    AUTO_POLICY struct policy policy = {0};
    AUTO_JSON json_t *exports = NULL;

    buffer_printf(&text,
                  "name: p\ninputs: {a: {fields: [{name: note, constraints: {%s}}]}}\n"
                  "outputs: {b.csv: {fields: [{name: n}], rules: [{name: r, totals: "
                  "{from: a, minimumGroupSize: 600}}]}}",
                  constraints);
    assert_true(policy_parse(buffer_slice(&text), "p.yaml", &policy, err));
    return synthetic_exports(&policy, &exports, err);
}

static void test_no_policy_makes_the_exports_large_or_slow(void **state)
{
    struct error err;

    (void)state;
    assert_true(makes_exports("minLength: 100", &err));
    for (const char *const *constraints = NAMES("minLength: 60000", "pattern: '((){300}){300}'");
         *constraints; constraints++) {
        assert_false(makes_exports(*constraints, &err));
        assert_int_equal(err.kind, ERROR_CONFLICT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_policy_makes_the_exports_large_or_slow),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
