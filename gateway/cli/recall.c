/* `lazaret recall`. */
#include "compliance/history/recall.h"
#include "cli/remote.h"

static bool run_add(const struct arguments *args, enum exit_code *code, struct error *err)
{
    json_t *order = json_pack("{sb}", "dry_run", args_has(args, "dry-run"));

    (void)code;
    return remote_post(args, "/v1/recalls", order, NAMES(RECALL_KINDS, "reason"), err);
}

const struct command command_recall_add = {
    .name = "recall add",
    .operands = "",
    .summary = "Withdraw something, stop every release that rests on it, and list who has them",
    .example = "lazaret recall add --input in_77c2... --reason \"exported from the wrong quarter\"",
    .options = OPTIONS(
        {"input", "ID", "an input's id, or its digest", 0},
        {"policy", "NAME@VERSION", "a published policy", 0},
        {"environment", "DIGEST", "an environment, as a receipt names it", 0},
        {"validator", "CHECK@VERSION", "a check's version, as a receipt names it", 0},
        OPTION_REASON, {"dry-run", NULL, "only show what it would stop", 0}, REMOTE_OPTIONS),
    .run = run_add,
};

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *id = args_operand(args, 0);
    struct api_path path = api_path(id ? "/v1/recalls/" : "/v1/recalls", id, "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_recall_list = {
    .name = "recall list",
    .operands = "[RECALL]",
    .summary = "List the recalls, or show who downloaded what one of them stopped",
    .example = "lazaret recall list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_list,
};

static bool run_lift(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_post(args, api_path("/v1/recalls/", args_operand(args, 0), "/lift").text,
                       json_object(), NAMES("reason"), err);
}

const struct command command_recall_lift = {
    .name = "recall lift",
    .operands = "RECALL",
    .summary = "Let new jobs use what was recalled. Revoked releases stay revoked",
    .example = "lazaret recall lift --reason \"the export was right\" recall_0b3e...",
    .options = OPTIONS(OPTION_REASON, REMOTE_OPTIONS),
    .run = run_lift,
};
