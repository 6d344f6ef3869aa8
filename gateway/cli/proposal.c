/* `lazaret proposal`: changes that wait for a second owner. */
#include "cli/remote.h"

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *id = args_operand(args, 0);
    struct api_path path = api_path(id ? "/v1/proposals/" : "/v1/proposals", id, "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_proposal_list = {
    .name = "proposal list",
    .operands = "[PROPOSAL]",
    .summary = "List the changes that wait for a second owner, or show one in full",
    .example = "lazaret proposal list prop_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_list,
};

static bool answer(const struct arguments *args, const char *decision, struct error *err)
{
    AUTO_JSON json_t *body = json_pack("{ss}", "decision", decision);
    struct api_path path = api_path("/v1/proposals/", args_operand(args, 0), "");

    return remote_show(args, &(struct api_call){"POST", path.text, .json = body}, err);
}

static bool run_consent(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return answer(args, "consent", err);
}

const struct command command_proposal_consent = {
    .name = "proposal consent",
    .operands = "PROPOSAL",
    .summary = "Let another owner's change take effect",
    .example = "lazaret proposal consent prop_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_consent,
};

static bool run_decline(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return answer(args, "decline", err);
}

const struct command command_proposal_decline = {
    .name = "proposal decline",
    .operands = "PROPOSAL",
    .summary = "Refuse a change, or withdraw your own",
    .example = "lazaret proposal decline prop_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_decline,
};
