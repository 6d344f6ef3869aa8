/* `lazaret keys`. */
#include "cli/evidence.h"
#include "cli/remote.h"
#include "cli/state.h"
#include "state/audit/audit.h"

static bool run_get(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return evidence_fetch(args, "/v1/keys/all.pem", err);
}

const struct command command_keys_get = {
    .name = "keys get",
    .operands = "",
    .summary = "Print the gateway's public keys, past ones too",
    .example = "lazaret keys get > all.pem",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_get,
};

static bool run_rotate(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    AUTO_JSON json_t *keys = NULL;

    (void)code;
    return console_open(args, &console, err) &&
           keys_rotate(console.db, console.gateway.signer, ACTOR_CONSOLE, &keys, err) &&
           db_commit(console.db, err) && print_reply(args, keys, err);
}

const struct command command_keys_rotate = {
    .name = "keys rotate",
    .operands = "",
    .summary = "Sign with new keys from now on, and destroy the old private ones",
    .example = "lazaret keys rotate --state /var/lib/lazaret",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_rotate,
};
