/* `lazaret env`: the catalog of approved environments. */
#include "backends/sandbox/environments/catalog.h"
#include "backends/sandbox/environments/make.h"
#include "cli/state.h"
#include "state/catalog/tenant.h"

/* clang-format off */
#define OPTION_PROFILE {"profile", NULL, "also publish a profile NAME@1 that runs it, under any policy", 0}
/* clang-format on */

/* Nothing is scanned, so this needs no signatures. */
static bool open_workshop(const struct arguments *args, struct gateway *out, struct error *err)
{
    return launcher_start(NULL, &out->inspector.launcher, err) &&
           gateway_open(args_value(args, "state"), out, err);
}

static bool add_profile(const struct arguments *args, const struct gateway *gateway,
                        struct error *err)
{
    AUTO_JSON json_t *published = NULL;
    AUTO_DB struct db *db = NULL;

    return !args_has(args, "profile") ||
           (db_begin(gateway->store, &db, err) &&
            installation_add_profile(db, args_operand(args, 0), &published, err) &&
            db_commit(db, err));
}

static bool show(const struct arguments *args, const struct gateway *gateway, struct error *err)
{
    AUTO_JSON json_t *environment = NULL;
    AUTO_DB struct db *db = NULL;

    return db_connect(gateway->store, &db, err) &&
           environment_describe(db, args_operand(args, 0), &environment, err) &&
           print_reply(args, environment, err);
}

static bool run_build(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_GATEWAY struct gateway gateway = {0};
    struct build_order order = {args_operand(args, 0), args_value(args, "requirements"),
                                args_value(args, "wheels"), args_value(args, "index-url")};

    (void)code;
    if (!order.wheels && !order.index_url)
        return fail_as(err, ERROR_INVALID,
                       "say where the wheels are, with --wheels or --index-url");
    return open_workshop(args, &gateway, err) && environment_build(&gateway, &order, err) &&
           add_profile(args, &gateway, err) && show(args, &gateway, err);
}

const struct command command_env_build = {
    .name = "env build",
    .operands = "NAME",
    .summary = "Build an environment from pinned wheels, in a sandbox, and approve it",
    .example = "lazaret env build --state /var/lib/lazaret --requirements requirements.txt "
               "--wheels wheels/ pandas-2.2",
    .options = OPTIONS(
        OPTION_STATE,
        {"requirements", "FILE", "NAME==VERSION and --hash for every package", OPTION_REQUIRED},
        {"wheels", "DIR", "a folder of wheels", 0},
        {"index-url", "URL", "a package index; the build then has the host's network", 0},
        OPTION_PROFILE, OPTION_JSON),
    .run = run_build,
};

static bool run_import(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_GATEWAY struct gateway gateway = {0};

    (void)code;
    return open_workshop(args, &gateway, err) &&
           environment_import(&gateway, args_operand(args, 0), args_operand(args, 1), err) &&
           add_profile(args, &gateway, err) && show(args, &gateway, err);
}

const struct command command_env_import = {
    .name = "env import",
    .operands = "NAME FOLDER",
    .summary = "Copy a conda or virtual environment, and approve it",
    .example = "lazaret env import --state /var/lib/lazaret pandas-2.2 /opt/conda/envs/pandas",
    .options = OPTIONS(OPTION_STATE, OPTION_PROFILE, OPTION_JSON),
    .run = run_import,
};

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    json_t *environments;

    (void)code;
    return console_open(args, &console, err) && environment_list(console.db, &environments, err) &&
           print_rows(args, "environments", environments, err);
}

const struct command command_env_list = {
    .name = "env list",
    .operands = "",
    .summary = "List the approved environments, with their digests and packages",
    .example = "lazaret env list --state /var/lib/lazaret",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_list,
};
