#include "cli/policy_tools/trial.h"

#include "common/base/io.h"

void trial_free(struct trial *trial)
{
    inspection_free(&trial->inspection);
    snapshot_free(&trial->snapshot);
    staging_free(&trial->staging);
}

static bool stage(struct trial *trial, const struct policy_case *subject, struct error *err)
{
    int exports[POLICY_MAX_INPUTS] = {0};
    size_t count = 0;

    while (count < trial->policy->input_count &&
           io_open_path(subject->inputs[count], &exports[count], err))
        count++;
    bool is_staged =
        count == trial->policy->input_count &&
        stage_inputs(trial->inspector, trial->policy, exports, false, &trial->staging, err);

    while (count)
        close_fd(&exports[--count]);
    return is_staged;
}

static bool fail_unfinished(const struct verdict *verdict, struct error *err)
{
    const json_t *checks = json_object_get(verdict->document, "checks");

    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);

        if (json_get_text(check, "reason"))
            return fail_as(err, ERROR_UNAVAILABLE, "the check \"%s\" could not finish: %s",
                           json_get_text(check, "name"), json_get_text(check, "reason"));
    }
    return fail_as(err, ERROR_UNAVAILABLE, "the inspection could not finish");
}

bool trial_inspect(const struct trial *trial, const struct snapshot *snapshot,
                   struct inspection *out, enum expectation *result, struct error *err)
{
    struct inspection_order order = {trial->policy, &trial->staging, snapshot,
                                     trial->policy->classification, true};

    if (!inspect_snapshot(trial->inspector, &order, out, err))
        return false;
    *result = out->verdict.outcome == OUTCOME_FAIL ? EXPECT_FAIL
              : out->verdict.holds                 ? EXPECT_HOLD
                                                   : EXPECT_PASS;
    return out->verdict.outcome != OUTCOME_ERROR || fail_unfinished(&out->verdict, err);
}

bool trial_run(struct trial *trial, const struct policy_case *subject, struct error *err)
{
    AUTO_CLOSE int folder = -1;

    if (!stage(trial, subject, err)) {
        trial->result = EXPECT_BAD_INPUT;
        trial->findings = trial->staging.findings;
        return err->kind == ERROR_BAD_INPUT;
    }
    if (!io_open_path(subject->outputs, &folder, err) ||
        !snapshot_of_folder(trial->inspector, folder, &trial->snapshot, err) ||
        !trial_inspect(trial, &trial->snapshot, &trial->inspection, &trial->result, err))
        return false;
    trial->findings = json_object_get(trial->inspection.verdict.document, "findings");
    return true;
}

static bool has_finding(const json_t *findings, const struct policy_case *subject)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);

        if ((!subject->rule || json_text_is(json_object_get(finding, "rule"), subject->rule)) &&
            (!subject->message || strstr(json_get_text(finding, "message"), subject->message)))
            return true;
    }
    return false;
}

void trial_compare(const struct trial *trial, const struct policy_case *subject, struct buffer *out)
{
    if (trial->result != subject->expect) {
        buffer_printf(out, "expected %s, but got %s", expectation_names[subject->expect],
                      expectation_names[trial->result]);
        return;
    }
    if ((!subject->rule && !subject->message) || has_finding(trial->findings, subject))
        return;
    buffer_add_text(out, "there is no finding");
    if (subject->rule)
        buffer_printf(out, " from \"%s\"", subject->rule);
    if (subject->message)
        buffer_printf(out, " that says \"%s\"", subject->message);
}
