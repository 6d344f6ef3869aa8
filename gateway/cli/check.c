/* `lazaret check`: the service's own inspection, with no server. */
#include <fcntl.h>
#include <stdio.h>

#include "cli/client/progress.h"
#include "cli/inputs.h"
#include "cli/local.h"
#include "cli/source.h"
#include "common/base/io.h"
#include "common/base/path.h"
#include "flow/authoring/lint.h"
#include "inspection/brief.h"
#include "inspection/plan.h"

struct check {
    struct inspector inspector;
    struct policy policy;
    struct staging staging;
    struct snapshot snapshot;
    struct inspection inspection;
    struct exports exports;
};

static void check_free(struct check *check)
{
    inspection_free(&check->inspection);
    snapshot_free(&check->snapshot);
    staging_free(&check->staging);
    policy_free(&check->policy);
    inspector_close(&check->inspector);
    exports_free(&check->exports);
}

static bool write_report(const char *folder, const struct deliverable *file, struct error *err)
{
    struct path path = path_join(folder, file->name);
    AUTO_CLOSE int fd =
        open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

    if (fd < 0)
        return fail_as(err, ERROR_INVALID, "cannot write %s: %m", path.text);
    return io_copy(file->fd, file->offset, file->size, fd, err) ||
           fail_within(err, "%s", path.text);
}

static bool write_reports(const char *folder, const struct inspection *inspection,
                          struct error *err)
{
    for (size_t i = 0; i < inspection->file_count; i++)
        if (!inspection->files[i].original &&
            !(io_make_folder(folder, err) && write_report(folder, &inspection->files[i], err)))
            return false;
    return true;
}

/* A policy whose SQL or patterns do not compile stops a worker. That is the policy's fault. */
static bool check_policy_compiles(const struct arguments *args, const struct check *check,
                                  struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    struct error problem;

    return lint_load(&check->inspector, args_value(args, "policy"), &policy, &problem) ||
           problem.kind != ERROR_INVALID || fail_as(err, ERROR_INVALID, "%s", problem.text);
}

static bool add_plan(const char *path, struct check *check, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(DOCUMENT_MAX_BYTES);
    AUTO_JSON json_t *plan = NULL;

    if (!path)
        return !check->policy.takes_plans ||
               fail_as(err, ERROR_INVALID, "the policy leaves the question open: add --plan FILE");
    return io_read_path(path, &text, err) &&
           plan_accept(&check->inspector, (struct sent_text){buffer_slice(&text), .file = path},
                       &check->policy, &plan, err);
}

static bool collect(const struct arguments *args, struct check *check, struct error *err)
{
    const char *source = args_operand(args, 0);

    if (source)
        return source_collect(&check->inspector, args_value(args, "from"), source, &check->snapshot,
                              err);
    if (policy_needs_job(&check->policy))
        return fail_as(err, ERROR_INVALID,
                       "SOURCE is missing. Name the folder of the job's outputs");
    return snapshot_of_nothing(&check->inspector, &check->snapshot, err);
}

static bool run_stages(const struct arguments *args, struct check *check, struct error *err)
{
    AUTO_PROGRESS struct progress *progress = progress_start("Reading the inputs");
    AUTO_STAGERS struct stagers stagers = {.out = &check->staging};
    struct inspection_order order = {&check->policy, &check->staging, &check->snapshot,
                                     check->policy.classification,
                                     .render = args_has(args, "render")};
    struct error fault;

    if (!local_exports(args, &check->inspector, &check->policy, &check->exports, err) ||
        !stage_begin(&check->inspector, &check->policy, &check->exports, false, &stagers, err))
        return false;
    if (!add_plan(args_value(args, "plan"), check, &fault) || !collect(args, check, &fault))
        return stage_await(&stagers, err) && fail_as(err, fault.kind, "%s", fault.text);
    if (check->policy.require_observed && args_operand(args, 0))
        reply_notice(&check->snapshot.collection, SLICE(""),
                     "The policy has requireObserved, which only the service can check: it would "
                     "reject these files unless it saw their producer isolated and stopped.");
    progress_activity(progress, "Checking");
    return inspect_while_staging(&check->inspector, &order, &stagers, &check->inspection, err);
}

static bool inspect(const struct arguments *args, struct check *check, struct error *err)
{
    const char *render = args_value(args, "render");
    AUTO_JSON json_t *order = json_object();

    if (!local_open(args, &check->inspector, err) ||
        !policy_load(args_value(args, "policy"), &check->policy, err) ||
        !brief_from_args(args, order, err) ||
        !brief_adopt(&check->inspector, &check->policy, order, err))
        return false;
    bool inspected = run_stages(args, check, err);
    bool stopped = inspected ? check->inspection.verdict.unfinished ||
                                   reply_has(&check->inspection.computed.reply, ACTION_REJECT)
                             : err->kind == ERROR_UNAVAILABLE;

    return (!stopped || check_policy_compiles(args, check, err)) && inspected &&
           (!render || write_reports(render, &check->inspection, err));
}

static void print_verdict(const struct verdict *verdict)
{
    unsigned approvals = verdict->approvals_needed;

    print_findings(verdict->document);
    if (verdict->outcome == OUTCOME_FAIL)
        puts("FAIL: these files would be rejected.");
    else if (verdict->outcome == OUTCOME_ERROR)
        puts("ERROR: the inspection could not finish, so these files would stay in quarantine.");
    else if (approvals)
        printf("PASS: these files would be released after %u approval%s.\n", approvals,
               approvals == 1 ? "" : "s");
    else
        puts("PASS: these files would be released.");
}

/* With no verdict, a program still gets the same fields, and a person the faults in an input. */
static void print_failure(const struct arguments *args, const struct check *check,
                          const struct error *failure)
{
    json_t *findings = check->staging.findings;
    AUTO_JSON json_t *document =
        json_pack("{ss sn si s[] so so}", "verdict", outcome_names[OUTCOME_ERROR], "snapshot",
                  "approvals_needed", 0, "checks", "findings",
                  findings ? json_incref(findings) : json_array(), "error",
                  json_visible(slice_text(failure->text), sizeof failure->text));
    struct error ignored;

    if (!args_has(args, "json") || !print_json(document, &ignored))
        print_findings(document);
}

static bool run_check(const struct arguments *args, enum exit_code *code, struct error *err)
{
    static const enum exit_code codes[] = {
        [OUTCOME_ERROR] = EXIT_UNFINISHED, [OUTCOME_FAIL] = EXIT_FAIL, [OUTCOME_PASS] = EXIT_PASS};
    AUTO(check_free) struct check check = {0};
    const struct verdict *verdict = &check.inspection.verdict;

    if (!inspect(args, &check, err)) {
        print_failure(args, &check, err);
        return false;
    }
    *code = codes[verdict->outcome];
    if (args_has(args, "json"))
        return print_json(verdict->document, err);
    print_verdict(verdict);
    return true;
}

const struct command command_check = {
    .name = "check",
    .operands = "[SOURCE]",
    .summary = "Check a job's outputs against a policy, with no server",
    .example = "lazaret check --policy policies/invoice-reconciliation.yaml \\\n"
               "    --input ledger=ledger.csv --input bank=bank.csv --render reports out",
    .options = OPTIONS(
        {"policy", "FILE", "the data owner's rules", OPTION_REQUIRED},
        {"plan", "FILE", "the question, for a policy with plans: true", 0},
        {"input", "NAME=FILE", "an input, or one of its files", OPTION_REPEATS}, OPTION_SET,
        BRIEF_OPTIONS, {"from", "KIND", "what SOURCE is: dir (the default), tar, zip or ext4", 0},
        {"render", "DIR", "on a pass, write the reports there", 0}, OPTION_LIMIT, OPTION_JSON),
    .run = run_check,
};
