#include "cli/state.h"

#include <stdio.h>

#include "server/http/response.h"
#include "state/audit/audit.h"
#include "state/catalog/tenant.h"

void console_close(struct console *console)
{
    db_release(&console->db);
    gateway_close(&console->gateway);
}

bool console_open(const struct arguments *args, struct console *out, struct error *err)
{
    return gateway_open(args_value(args, "state"), &out->gateway, err) &&
           db_begin(out->gateway.store, &out->db, err);
}

bool console_open_tenant(const struct arguments *args, struct console *out, struct error *err)
{
    const char *wanted = args_value(args, "tenant");
    AUTO_JSON json_t *tenants = NULL;
    size_t matches = 0, i;
    json_t *tenant;

    if (!console_open(args, out, err) || !tenant_list(out->db, &tenants, err))
        return false;
    json_array_foreach (tenants, i, tenant) {
        const char *name = json_get_text(tenant, "name");

        if (wanted ? strcmp(name, wanted) == 0 : strcmp(name, OPERATOR_TENANT) != 0) {
            snprintf(out->tenant, sizeof out->tenant, "%s", name);
            matches++;
        }
    }
    return matches == 1 || fail_as(err, ERROR_INVALID,
                                   "name a tenant with --tenant. `lazaret tenant list` shows "
                                   "them, and `lazaret tenant add` makes one");
}

bool print_rows(const struct arguments *args, const char *key, json_t *rows, struct error *err)
{
    AUTO_JSON json_t *value = json_pack("{so}", key, rows);

    return json_format_times(value, err) && print_reply(args, value, err);
}
