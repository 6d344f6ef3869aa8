/* `lazaret policy test`: the cases beside a policy, and the damage that it lets through. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/local.h"
#include "cli/policy_tools/mutate.h"
#include "flow/authoring/lint.h"

struct test {
    const struct arguments *args;
    struct inspector inspector;
    struct policy policy;
    struct cases cases;
    json_t *results;
    size_t failed, mutated;
    struct damage_report damage;
};

static void test_free(struct test *test)
{
    json_release(&test->damage.let_through);
    json_release(&test->results);
    cases_free(&test->cases);
    policy_free(&test->policy);
    inspector_close(&test->inspector);
}

static void print_result(const json_t *result)
{
    const char *name = json_get_text(result, "name");

    if (json_get_bool(result, "ok")) {
        printf("ok      %s (%s)\n", name, json_get_text(result, "result"));
    } else {
        printf("FAILED  %s: %s\n", name, json_get_text(result, "problem"));
        print_findings(result);
    }
    fflush(stdout);
}

static bool run_case(struct test *test, const struct policy_case *subject, struct error *err)
{
    AUTO_CASE_RUN struct case_run case_run = {&test->inspector, .policy = &test->policy};
    AUTO_BUFFER struct buffer problem = buffer_new(2 * DOCUMENT_MAX_BYTES);

    if (!case_run_start(&case_run, subject, err))
        return false;
    case_run_compare(&case_run, subject, &problem);
    json_t *result = json_pack(
        "{so sb ss ss so sO}", "name", json_visible(slice_text(subject->name), REPLY_MAX_TEXT),
        "ok", problem.len == 0, "expected", expectation_names[subject->expect], "result",
        expectation_names[case_run.result], "problem",
        problem.len ? json_visible(buffer_slice(&problem), REPLY_MAX_TEXT) : json_null(),
        "findings", case_run.findings);

    if (!json_push(test->results, result, err))
        return false;
    if (!args_has(test->args, "json"))
        print_result(result);
    test->failed += problem.len > 0;
    if (!args_has(test->args, "mutate") || problem.len || case_run.result != EXPECT_PASS)
        return true;
    test->mutated++;
    return mutate(&case_run, subject->name, &test->damage, err);
}

static void print_damage(const struct damage_report *damage)
{
    size_t count = json_array_size(damage->let_through);

    printf("\nDamaged outputs: %" PRIu64 " rejected, %" PRIu64 " held, %" PRIu64
           " with no effect on the release.\n",
           damage->rejected, damage->held, damage->harmless);
    puts(count ? "The policy lets this damage through:" : "The policy lets no damage through.");
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(damage->let_through, i);
        const char *column = json_get_text(item, "column");

        printf("  %s%s%s: %s\n", json_get_text(item, "file"), column ? ", " : "",
               column ? column : "", json_get_text(item, "damage"));
    }
}

static bool print_summary(const struct test *test, struct error *err)
{
    const struct damage_report *damage = &test->damage;

    if (!args_has(test->args, "json")) {
        printf("%zu of %zu cases ok.\n", test->cases.count - test->failed, test->cases.count);
        if (test->mutated)
            print_damage(damage);
        return true;
    }
    AUTO_JSON json_t *document = json_pack(
        "{ss sO so}", "policy", test->policy.name, "cases", test->results, "damage",
        test->mutated ? json_pack("{sI sI sI sO}", "rejected", (json_int_t)damage->rejected, "held",
                                  (json_int_t)damage->held, "harmless",
                                  (json_int_t)damage->harmless, "let_through", damage->let_through)
                      : json_null());

    return print_json(document, err);
}

static bool run_test(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO(test_free)
    struct test test = {args, .results = json_array(), .damage.let_through = json_array()};
    const char *path = args_operand(args, 0);

    if (!local_open(args, &test.inspector, err) ||
        !lint_load(&test.inspector, path, &test.policy, err) ||
        !cases_load(path, args_value(args, "cases"), &test.policy, &test.cases, err))
        return false;
    for (size_t i = 0; i < test.cases.count; i++)
        if (!run_case(&test, &test.cases.all[i], err))
            return fail_within(err, "the case %s", test.cases.all[i].name);
    if (args_has(args, "mutate") && !test.mutated && !test.failed)
        return fail_as(err, ERROR_INVALID, "--mutate needs a case that passes. Add one");
    if (test.failed || json_array_size(test.damage.let_through))
        *code = EXIT_FAIL;
    return print_summary(&test, err);
}

const struct command command_policy_test = {
    .name = "policy test",
    .operands = "FILE",
    .summary = "Run the cases kept beside a policy",
    .example = "lazaret policy test --mutate policies/invoice-reconciliation.yaml",
    .options =
        OPTIONS({"mutate", NULL, "also damage each passing output, and list what gets through", 0},
                {"cases", "DIR", "where the cases are; for NAME.yaml, cases/NAME beside it", 0},
                OPTION_LIMIT, OPTION_JSON),
    .run = run_test,
};
