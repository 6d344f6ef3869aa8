/* A tenant's safeguards: from its admin through the service, and from the console. */
#include "state/users/safeguards.h"
#include "cli/remote.h"
#include "cli/state.h"
#include "state/audit/audit.h"

/* clang-format off */
#define SAFEGUARD_OPTIONS                                                                          \
    {"second-owner", "on|off", "another owner must consent to a policy, or to looser terms", 0},   \
    {"token-sign-in", "on|api|off", "people's tokens work everywhere, not in a browser, or nowhere", 0}
/* clang-format on */

static bool read_members(const struct arguments *args, json_t **out, struct error *err)
{
    int second_owner = names_find(NAMES("off", "on"), args_value(args, "second-owner"));
    const char *tokens = args_value(args, "token-sign-in");

    if ((args_has(args, "second-owner") && second_owner < 0) ||
        (tokens && names_find(token_use_names, tokens) < 0))
        return fail_as(err, ERROR_INVALID,
                       "--second-owner is on or off, and --token-sign-in is on, api or off");
    *out = json_pack("{so* ss*}", "second_owner",
                     second_owner < 0 ? NULL : json_boolean(second_owner), "token_sign_in", tokens);
    return *out || fail_memory(err);
}

static bool run_require(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *members = NULL;

    (void)code;
    if (!read_members(args, &members, err))
        return false;
    bool changes = json_object_size(members) > 0;

    return remote_show(args,
                       &(struct api_call){changes ? "PATCH" : "GET", "/v1/tenant",
                                          .json = changes ? members : NULL},
                       err);
}

const struct command command_tenant_require = {
    .name = "tenant require",
    .operands = "",
    .summary = "Show your tenant's safeguards, or as its admin, tighten them",
    .example = "lazaret tenant require --second-owner on",
    .options = OPTIONS(SAFEGUARD_OPTIONS, REMOTE_OPTIONS),
    .run = run_require,
};

static bool run_set(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    AUTO_JSON json_t *members = NULL;
    struct safeguards safeguards;

    (void)code;
    if (!read_members(args, &members, err) || !console_open_tenant(args, &console, err))
        return false;
    struct safeguards_change change = {
        console.tenant, ACTOR_CONSOLE, members, .may_loosen = true,
        .has_provider = config_section(&console.gateway.config, "oidc").value != NULL};

    if (!safeguards_change(console.db, &change, &safeguards, err) || !db_commit(console.db, err))
        return false;
    AUTO_JSON json_t *shown = safeguards_describe(&safeguards);

    return print_reply(args, shown, err);
}

const struct command command_tenant_set = {
    .name = "tenant set",
    .operands = "",
    .summary = "Tighten or loosen a tenant's safeguards",
    .example = "lazaret tenant set --state /var/lib/lazaret --token-sign-in off",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT, SAFEGUARD_OPTIONS, OPTION_JSON),
    .run = run_set,
};
