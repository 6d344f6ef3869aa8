/* `lazaret release renew`. */
#include "cli/remote.h"

static bool run(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/releases/", args_operand(args, 0), "/renew");

    (void)code;
    return remote_show(args, &(struct api_call){.method = "POST", .path = path.text}, err);
}

const struct command command_release_renew = {
    .name = "release renew",
    .operands = "RELEASE",
    .summary = "Renew your expired link, where the policy allows it",
    .example = "lazaret release renew rel_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run,
};
