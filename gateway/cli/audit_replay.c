/* `lazaret audit replay`. */
#include "cli/remote.h"
#include "common/policy/policy.h"

static bool replay_pinned(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/audit/jobs/", args_operand(args, 0), "/replay");
    AUTO_JSON json_t *result = NULL;

    if (!remote_call(args, &(struct api_call){"POST", .path = path.text}, &result, err))
        return false;
    *code = json_get_bool(result, "confirmed") ? EXIT_PASS : EXIT_FAIL;
    return print_reply(args, result, err);
}

static bool add_page(const json_t *page, json_t *summary, struct error *err)
{
    json_t *job;
    size_t i;

    json_array_foreach (json_object_get(page, "jobs"), i, job) {
        const char *list = json_get_text(job, "skipped")   ? "skipped"
                           : json_get_bool(job, "changed") ? "changed"
                                                           : NULL;

        if (!(list ? json_push(json_object_get(summary, list), json_incref(job), err)
                   : json_put(summary, "unchanged",
                              json_integer(json_get_int(summary, "unchanged") + 1), err)))
            return false;
    }
    return true;
}

static bool replay_draft(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *job = args_operand(args, 0);
    struct api_path first = api_path(job ? "/v1/audit/replay?job=" : "/v1/audit/replay", job, "");
    AUTO_JSON json_t *summary = json_pack("{s[] s[] si}", "changed", "skipped", "unchanged", 0);
    AUTO_POLICY struct policy draft = {0};
    AUTO_JSON json_t *page = NULL;

    if (!policy_load(args_value(args, "policy"), &draft, err))
        return false;
    for (const char *path = first.text; path; path = json_get_text(page, "next")) {
        AUTO_JSON json_t *previous = TAKE(page); /* `path` borrows from it */

        if (!remote_call(args, &(struct api_call){"POST", path, .json = draft.document}, &page,
                         err) ||
            !add_page(page, summary, err))
            return false;
    }
    *code = json_array_size(json_object_get(summary, "changed")) ? EXIT_FAIL : EXIT_PASS;
    return print_reply(args, summary, err);
}

static bool run_replay(const struct arguments *args, enum exit_code *code, struct error *err)
{
    if (args_has(args, "policy"))
        return replay_draft(args, code, err);
    return args_operand(args, 0)
               ? replay_pinned(args, code, err)
               : fail_as(err, ERROR_INVALID, "name a job, or give a draft with --policy");
}

const struct command command_audit_replay = {
    .name = "audit replay",
    .operands = "[JOB]",
    .summary = "Inspect a past job again, or list the decisions that a draft policy would change",
    .example = "lazaret audit replay job_9a41...",
    .options =
        OPTIONS({"policy", "FILE", "a draft, to try on every job under that policy's name", 0},
                REMOTE_OPTIONS),
    .run = run_replay,
};
