#include "cli/policy_tools/case_run.h"

#include "common/base/io.h"
#include "common/policy/resolve.h"
#include "inspection/brief.h"
#include "inspection/plan.h"

void case_run_free(struct case_run *case_run)
{
    inspection_free(&case_run->inspection);
    snapshot_free(&case_run->snapshot);
    staging_free(&case_run->staging);
    policy_free(&case_run->planned);
    json_release(&case_run->refusal);
}

static bool stage(struct case_run *case_run, const struct policy_case *subject, struct error *err)
{
    int exports[POLICY_MAX_INPUTS] = {0};
    size_t count = 0;

    while (count < case_run->policy->input_count &&
           io_open_path(subject->inputs[count], &exports[count], err))
        count++;
    bool is_staged = count == case_run->policy->input_count &&
                     stage_inputs(case_run->inspector, case_run->policy, exports, false,
                                  &case_run->staging, err);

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

bool case_run_inspect(const struct case_run *case_run, const struct snapshot *snapshot,
                      struct inspection *out, enum expectation *result, struct error *err)
{
    struct inspection_order order = {case_run->policy, &case_run->staging, snapshot,
                                     case_run->policy->classification, .render = true};

    if (!inspect_snapshot(case_run->inspector, &order, out, err))
        return false;
    *result = out->verdict.outcome == OUTCOME_FAIL ? EXPECT_FAIL
              : out->verdict.holds                 ? EXPECT_HOLD
                                                   : EXPECT_PASS;
    return out->verdict.outcome != OUTCOME_ERROR || fail_unfinished(&out->verdict, err);
}

/* From here on the case has a policy of its own. */
static bool add_brief(struct case_run *case_run, const struct policy_case *subject,
                      struct error *err)
{
    AUTO_JSON json_t *order = NULL;

    if ((subject->brief && !json_parse(slice_text(subject->brief), &order, err)) ||
        !policy_resolve(case_run->policy, case_run->policy->document, &case_run->planned, err))
        return false;
    case_run->policy = &case_run->planned;
    return brief_adopt(case_run->inspector, &case_run->planned, order, err) ||
           fail_within(err, "the case.yaml of %s", subject->name);
}

static bool add_plan(struct case_run *case_run, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);
    AUTO_JSON json_t *plan = NULL;

    if (!io_read_path(path, &text, err))
        return false;
    if (plan_accept(case_run->inspector, (struct sent_text){buffer_slice(&text), .file = path},
                    &case_run->planned, &plan, err))
        return true;
    if (err->kind == ERROR_INVALID)
        case_run->refusal = json_pack("[{ss so}]", "rule", CHECK_POLICY, "message",
                                      json_visible(slice_text(err->text), sizeof err->text));
    return case_run->refusal;
}

static bool collect(struct case_run *case_run, const char *path, struct error *err)
{
    AUTO_CLOSE int folder = -1;

    if (!path)
        return snapshot_of_nothing(case_run->inspector, &case_run->snapshot, err);
    return io_open_path(path, &folder, err) &&
           snapshot_of_folder(case_run->inspector, folder, &case_run->snapshot, err);
}

bool case_run_start(struct case_run *case_run, const struct policy_case *subject, struct error *err)
{
    if (!add_brief(case_run, subject, err))
        return false;
    if (!stage(case_run, subject, err)) {
        case_run->result = EXPECT_BAD_INPUT;
        case_run->findings = case_run->staging.findings;
        return err->kind == ERROR_BAD_INPUT;
    }
    if (subject->plan && !add_plan(case_run, subject->plan, err))
        return false;
    if (case_run->refusal) {
        case_run->result = EXPECT_BAD_PLAN;
        case_run->findings = case_run->refusal;
        return true;
    }
    if (!collect(case_run, subject->outputs, err) ||
        !case_run_inspect(case_run, &case_run->snapshot, &case_run->inspection, &case_run->result,
                          err))
        return false;
    case_run->findings = json_object_get(case_run->inspection.verdict.document, "findings");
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

void case_run_compare(const struct case_run *case_run, const struct policy_case *subject,
                      struct buffer *out)
{
    if (case_run->result != subject->expect) {
        buffer_printf(out, "expected %s, but got %s", expectation_names[subject->expect],
                      expectation_names[case_run->result]);
        return;
    }
    if ((!subject->rule && !subject->message) || has_finding(case_run->findings, subject))
        return;
    buffer_add_text(out, "there is no finding");
    if (subject->rule)
        buffer_printf(out, " from \"%s\"", subject->rule);
    if (subject->message)
        buffer_printf(out, " that says \"%s\"", subject->message);
}
