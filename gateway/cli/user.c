/* `lazaret user` and `lazaret token`. */
#include <stdio.h>

#include "cli/state.h"
#include "state/audit/audit.h"
#include "state/users/token.h"
#include "state/users/user.h"

#define TOKEN_DEFAULT_MS (30 * DAY_MS)
#define TOKEN_MAX_MS (366 * DAY_MS)

/* clang-format off */
#define ACCOUNT_OPTIONS                                                                            \
    OPTION_STATE, OPTION_TENANT,                                                                   \
    {"role", "ROLE", "requester, reviewer, approver, owner, auditor or admin", OPTION_REPEATS},    \
    {"group", "GROUP", "a group that inputs and policies can name", OPTION_REPEATS},               \
    {"clearance", "CLASS", "public, internal (the default), confidential or restricted", 0},       \
    {"email", "ADDRESS", "where notifications go", 0}
/* clang-format on */

static bool change_user(const struct arguments *args,
                        bool (*apply)(struct db *, const struct user_change *, struct error *),
                        struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    AUTO_JSON json_t *roles = NULL;
    AUTO_JSON json_t *groups = NULL;

    if (!args_list(args, "role", &roles, err) || !args_list(args, "group", &groups, err) ||
        !console_open_tenant(args, &console, err))
        return false;
    struct user_change change = {
        console.tenant, args_operand(args, 0),         roles,
        groups,         args_value(args, "clearance"), args_value(args, "email"),
        ACTOR_CONSOLE};

    return apply(console.db, &change, err) && db_commit(console.db, err);
}

static bool run_token_add(const struct arguments *args, enum exit_code *code, struct error *err);

static bool run_user_add(const struct arguments *args, enum exit_code *code, struct error *err)
{
    return change_user(args, user_add, err) &&
           (!args_has(args, "token") || run_token_add(args, code, err));
}

const struct command command_user_add = {
    .name = "user add",
    .operands = "NAME",
    .summary = "Add a user",
    .example = "lazaret user add --state /var/lib/lazaret --role reviewer --clearance confidential "
               "controller",
    .options =
        OPTIONS(ACCOUNT_OPTIONS, {"token", NULL, "also print a token for them, good for 30d", 0}),
    .run = run_user_add,
};

static bool run_user_set(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return change_user(args, user_update, err);
}

const struct command command_user_set = {
    .name = "user set",
    .operands = "NAME",
    .summary = "Replace a user's roles, groups, clearance or address",
    .example = "lazaret user set --state /var/lib/lazaret --role reviewer,approver controller",
    .options = OPTIONS(ACCOUNT_OPTIONS),
    .run = run_user_set,
};

static bool open_user(const struct arguments *args, struct console *console, struct principal *user,
                      struct error *err)
{
    return console_open_tenant(args, console, err) &&
           (principal_by_name(console->db, console->tenant, args_operand(args, 0), user, err) ||
            fail_within(err, "%s in the tenant %s", args_operand(args, 0), console->tenant));
}

static bool set_disabled(const struct arguments *args, bool disabled, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    AUTO_PRINCIPAL struct principal user = {0};

    return open_user(args, &console, &user, err) &&
           user_set_disabled(console.db, &user, disabled, ACTOR_CONSOLE, err) &&
           db_commit(console.db, err);
}

static bool run_user_disable(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return set_disabled(args, true, err);
}

const struct command command_user_disable = {
    .name = "user disable",
    .operands = "NAME",
    .summary = "Stop a user's tokens, links and agents at once",
    .example = "lazaret user disable --state /var/lib/lazaret controller",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT),
    .run = run_user_disable,
};

static bool run_user_enable(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return set_disabled(args, false, err);
}

const struct command command_user_enable = {
    .name = "user enable",
    .operands = "NAME",
    .summary = "Undo `user disable`",
    .example = "lazaret user enable --state /var/lib/lazaret controller",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT),
    .run = run_user_enable,
};

static bool run_user_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    json_t *users;

    (void)code;
    return console_open_tenant(args, &console, err) &&
           user_list(console.db, console.tenant, &users, err) &&
           print_rows(args, "users", users, err);
}

const struct command command_user_list = {
    .name = "user list",
    .operands = "",
    .summary = "List a tenant's users",
    .example = "lazaret user list --state /var/lib/lazaret --tenant finance",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT, OPTION_JSON),
    .run = run_user_list,
};

static bool run_token_add(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *asked = args_value(args, "lifetime");
    AUTO_CONSOLE struct console console = {0};
    AUTO_PRINCIPAL struct principal user = {0};
    uint64_t lifetime = TOKEN_DEFAULT_MS;
    struct token token;

    (void)code;
    if (asked && (!units_parse(UNIT_MILLISECONDS, slice_text(asked), &lifetime) || lifetime == 0 ||
                  lifetime > TOKEN_MAX_MS))
        return fail_as(err, ERROR_INVALID, "--lifetime must be %s, and at most 366d",
                       units_example(UNIT_MILLISECONDS));
    if (!open_user(args, &console, &user, err) ||
        !token_issue(
            console.db,
            &(struct token_order){&user, NULL, clock_now() + (int64_t)lifetime, ACTOR_CONSOLE},
            &token, err) ||
        !db_commit(console.db, err))
        return false;
    AUTO_JSON json_t *issued =
        json_pack("{ss ss ss}", "id", token.id.text, "token", token.secret.text, "expires_at",
                  clock_format(token.expires_at).text);

    if (args_has(args, "json"))
        return print_json(issued, err);
    puts(token.secret.text);
    return true;
}

const struct command command_token_add = {
    .name = "token add",
    .operands = "USER",
    .summary = "Print a new token for a user. It is shown only this once",
    .example = "lazaret token add --state /var/lib/lazaret --lifetime 7d controller > token",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT,
                       {"lifetime", "DURATION", "until it expires (default: 30d)", 0}, OPTION_JSON),
    .run = run_token_add,
};

static bool run_token_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    AUTO_PRINCIPAL struct principal user = {0};
    json_t *tokens;

    (void)code;
    return open_user(args, &console, &user, err) && token_list(console.db, &user, &tokens, err) &&
           print_rows(args, "tokens", tokens, err);
}

const struct command command_token_list = {
    .name = "token list",
    .operands = "USER",
    .summary = "List the ids of a user's tokens",
    .example = "lazaret token list --state /var/lib/lazaret controller",
    .options = OPTIONS(OPTION_STATE, OPTION_TENANT, OPTION_JSON),
    .run = run_token_list,
};

static bool run_token_disable(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};

    (void)code;
    return console_open(args, &console, err) &&
           token_disable(console.db, args_operand(args, 0), ACTOR_CONSOLE, err) &&
           db_commit(console.db, err);
}

const struct command command_token_disable = {
    .name = "token disable",
    .operands = "ID",
    .summary = "Stop one token at once",
    .example = "lazaret token disable --state /var/lib/lazaret tok_5f0c...",
    .options = OPTIONS(OPTION_STATE),
    .run = run_token_disable,
};
