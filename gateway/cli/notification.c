/* `lazaret notification`. */
#include "cli/remote.h"

static bool run(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show_list(args, "/v1/notifications", "notifications", err);
}

const struct command command_notification_list = {
    .name = "notification list",
    .operands = "",
    .summary = "List your tenant's mails and webhook calls, and what became of each",
    .example = "lazaret notification list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run,
};
