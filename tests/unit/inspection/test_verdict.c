/* From a worker's reply to an outcome. */
#include "inspection/verdict.h"
#include "tests/unit/unit.h"

static const char *const checks[] = {"a", NULL};

static json_t *new_finding(const char *action)
{
    return json_pack("{ss ss ss si ss si ss}", "rule", "a", "action", action, "file", "f", "row", 1,
                     "column", "c", "count", 1, "message", "m");
}

/* With `count` findings, and as many notices. */
static json_t *new_body(const char *action, size_t count)
{
    json_t *findings = json_array(), *notices = json_array();

    while (count--) {
        json_array_append_new(findings, new_finding(action));
        json_array_append_new(notices, json_pack("{ss ss}", "file", "f", "message", "m"));
    }
    return json_pack("{s{ss} so so s{}}", "checks", "a", "1", "findings", findings, "notices",
                     notices, "data");
}

static bool decodes(json_t *body)
{
    AUTO_JSON json_t *owned = body;
    AUTO_REPLY struct reply reply = {0};
    struct error err;

    return reply_decode(owned, checks, &reply, &err);
}

/* Sets a key of the body, or of the first item in one of its lists. */
static bool decodes_with(const char *list, const char *key, json_t *value)
{
    json_t *body = new_body("warn", 1);

    assert_int_equal(json_object_set_new(
                         list ? json_array_get(json_object_get(body, list), 0) : body, key, value),
                     0);
    return decodes(body);
}

static void test_reply_is_refused_for_any_one_wrong_member(void **state)
{
    static const struct {
        const char *list, *key, *right, *wrong;
    } cases[] = {
        {NULL, "checks", "{\"a\": \"2\"}", "[\"a\"]"},
        {NULL, "checks", "{\"a\": \"2\"}", "{\"a\": 2}"},
        {NULL, "checks", "{\"a\": \"2\"}", "{\"b\": \"2\"}"},
        {NULL, "checks", "{\"a\": \"2\"}", "{\"a\": \"2\", \"b\": \"2\"}"},
        {NULL, "findings", "[]", "{}"},
        {NULL, "notices", "[]", "null"},
        {NULL, "data", "{\"any\": 1}", "[]"},
        {NULL, "error", NULL, "\"it broke\""},
        {NULL, "verdict", NULL, "\"pass\""},
        {"findings", "rule", "\"a\"", "\"b\""},
        {"findings", "action", "\"hold\"", "\"ignore\""},
        {"findings", "file", "null", "1"},
        {"findings", "row", "null", "0"},
        {"findings", "column", "null", "\"\\u202e\""},
        {"findings", "count", "2", "0"},
        {"findings", "message", "\"\"", "\"\\u001b\""},
        {"findings", "more", NULL, "1"},
        {"notices", "file", "null", "\"\\n\""},
        {"notices", "message", "\"\"", "null"},
        {"notices", "more", NULL, "1"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *list = cases[i].list, *key = cases[i].key, *right = cases[i].right;

        assert_true(!right || decodes_with(list, key, json_loads(right, JSON_DECODE_ANY, NULL)));
        assert_false(decodes_with(list, key, json_loads(cases[i].wrong, JSON_DECODE_ANY, NULL)));
    }
}

static void test_reply_is_bounded(void **state)
{
    const size_t items = 8 * (size_t)REPLY_MAX_FINDINGS;
    const int bytes = 8 * REPLY_MAX_TEXT;

    (void)state;
    assert_true(decodes(new_body("warn", items)));
    assert_false(decodes(new_body("warn", items + 1)));
    assert_true(decodes_with("findings", "message", json_sprintf("%*s", bytes, "")));
    assert_false(decodes_with("findings", "message", json_sprintf("%*s", bytes + 1, "")));
}

static struct reply new_reply(const char *action, size_t count)
{
    AUTO_JSON json_t *body = new_body(action, count);
    struct reply reply;
    struct error err;

    assert_true(reply_decode(body, checks, &reply, &err));
    return reply;
}

enum other_check { NOT_REQUIRED, NEVER_RAN, BROKE };

static bool judge(const struct reply *reply, enum other_check other, struct verdict *out)
{
    static const char *const one[] = {"a", NULL}, *const both[] = {"a", "b", NULL};
    const struct release_rules rules = {.approvals = 1, .approvals_on_hold = 2};
    struct error err;

    return verdict_open(out, &err) && verdict_add(out, reply, &err) &&
           (other != BROKE || verdict_add_error(out, both + 1, "it broke", &err)) &&
           verdict_close(out, &rules, other == NOT_REQUIRED ? one : both, &err);
}

static long allocations_left;

static void *allocate(size_t size)
{
    return allocations_left-- == 0 ? NULL : malloc(size);
}

static void assert_no_failed_allocation_changes(const struct reply *reply, enum other_check other,
                                                const struct verdict *expected)
{
    for (long spared = 0; spared == 0 || allocations_left < 0; spared++) {
        AUTO(verdict_free) struct verdict verdict = {0};

        allocations_left = spared;
        json_set_alloc_funcs(allocate, free);
        bool is_judged = judge(reply, other, &verdict);

        json_set_alloc_funcs(malloc, free);
        assert_int_equal(verdict.outcome, is_judged ? expected->outcome : OUTCOME_ERROR);
        assert_true(!is_judged || verdict.approvals_needed == expected->approvals_needed);
    }
}

static void test_only_a_finished_inspection_passes_whatever_allocation_fails(void **state)
{
    static const struct {
        const char *action;
        enum other_check other;
        enum outcome outcome;
        unsigned approvals;
    } cases[] = {
        {"warn", NOT_REQUIRED, OUTCOME_PASS, 1},   {"hold", NOT_REQUIRED, OUTCOME_PASS, 2},
        {"reject", NOT_REQUIRED, OUTCOME_FAIL, 0}, {"reject", BROKE, OUTCOME_FAIL, 0},
        {"warn", NEVER_RAN, OUTCOME_ERROR, 0},     {"hold", BROKE, OUTCOME_ERROR, 0},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO_REPLY struct reply reply = new_reply(cases[i].action, 20);
        AUTO(verdict_free) struct verdict verdict = {0};

        assert_true(judge(&reply, cases[i].other, &verdict));
        assert_int_equal(verdict.outcome, cases[i].outcome);
        assert_int_equal(verdict.approvals_needed, cases[i].approvals);
        assert_no_failed_allocation_changes(&reply, cases[i].other, &verdict);
    }
}

static void test_hold_never_lowers_the_approvals(void **state)
{
    AUTO_REPLY struct reply reply = new_reply("hold", 1);
    AUTO(verdict_free) struct verdict verdict = {0};
    const struct release_rules rules = {.approvals = 2, .approvals_on_hold = 1};
    struct error err;

    (void)state;
    assert_true(verdict_open(&verdict, &err) && verdict_add(&verdict, &reply, &err) &&
                verdict_close(&verdict, &rules, checks, &err));
    assert_int_equal(verdict.approvals_needed, 2);
}

static void test_check_shows_its_strictest_finding(void **state)
{
    AUTO_REPLY struct reply reply = new_reply("warn", 2);
    AUTO(verdict_free) struct verdict verdict = {0};

    (void)state;
    json_array_insert_new(reply.findings, 1, new_finding("hold"));
    assert_true(judge(&reply, NOT_REQUIRED, &verdict));
    const json_t *check = json_array_get(json_object_get(verdict.document, "checks"), 0);

    assert_string_equal(json_get_text(check, "action"), "hold");
}

static void test_reply_that_lost_a_finding_makes_no_verdict(void **state)
{
    AUTO_REPLY struct reply reply = new_reply("warn", 0);
    AUTO(verdict_free) struct verdict verdict = {0};

    (void)state;
    reply.failed = true;
    assert_false(judge(&reply, NOT_REQUIRED, &verdict));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_reply_is_refused_for_any_one_wrong_member),
        cmocka_unit_test(test_reply_is_bounded),
        cmocka_unit_test(test_only_a_finished_inspection_passes_whatever_allocation_fails),
        cmocka_unit_test(test_hold_never_lowers_the_approvals),
        cmocka_unit_test(test_check_shows_its_strictest_finding),
        cmocka_unit_test(test_reply_that_lost_a_finding_makes_no_verdict),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
