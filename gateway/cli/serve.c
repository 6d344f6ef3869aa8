/* `lazaret init`, `serve` and `tenant`. */
#include <stdio.h>

#include "cli/server_process.h"
#include "cli/state.h"
#include "state/audit/audit.h"
#include "state/catalog/tenant.h"

static bool add_tenant(const struct arguments *args, const char *name, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};

    return console_open(args, &console, err) && tenant_add(console.db, name, ACTOR_CONSOLE, err) &&
           db_commit(console.db, err);
}

static bool run_init(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *state = args_value(args, "state");
    const char *tenant = args_has(args, "tenant") ? args_value(args, "tenant") : "main";

    (void)code;
    if (!name_is_valid(tenant) || strcmp(tenant, OPERATOR_TENANT) == 0)
        return fail_as(err, ERROR_INVALID,
                       "a tenant's name must be " NAME_RULE ", and not operator");
    if (!config_create(state, "", err) || !add_tenant(args, tenant, err))
        return false;
    printf("Made %s, with the tenant %s. Next:\n"
           "  read %s/lazaret.yaml\n"
           "  lazaret user add --state %s --role requester,reviewer --clearance confidential "
           "--token NAME\n"
           "  lazaret serve --state %s\n",
           state, tenant, state, state, state);
    return true;
}

const struct command command_init = {
    .name = "init",
    .operands = "",
    .summary = "Make a state folder: a configuration, a database and a first tenant",
    .example = "lazaret init --state /var/lib/lazaret --tenant finance",
    .options = OPTIONS(OPTION_STATE, {"tenant", "NAME", "the first tenant (default: main)", 0}),
    .run = run_init,
};

static bool run_serve(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return server_become(args_value(args, "state"), args_value(args, "listen"), err);
}

const struct command command_serve = {
    .name = "serve",
    .operands = "",
    .summary = "Run the service, until SIGTERM",
    .example = "lazaret serve --state /var/lib/lazaret --listen 127.0.0.1:8700",
    .options = OPTIONS(OPTION_STATE, OPTION_LISTEN),
    .run = run_serve,
};

static bool run_tenant_add(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return add_tenant(args, args_operand(args, 0), err);
}

const struct command command_tenant_add = {
    .name = "tenant add",
    .operands = "NAME",
    .summary = "Add a tenant, with the shipped policies",
    .example = "lazaret tenant add --state /var/lib/lazaret payroll",
    .options = OPTIONS(OPTION_STATE),
    .run = run_tenant_add,
};

static bool run_tenant_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_CONSOLE struct console console = {0};
    json_t *tenants;

    (void)code;
    return console_open(args, &console, err) && tenant_list(console.db, &tenants, err) &&
           print_rows(args, "tenants", tenants, err);
}

const struct command command_tenant_list = {
    .name = "tenant list",
    .operands = "",
    .summary = "List the tenants",
    .example = "lazaret tenant list --state /var/lib/lazaret",
    .options = OPTIONS(OPTION_STATE, OPTION_JSON),
    .run = run_tenant_list,
};
