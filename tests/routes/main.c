/* Prints the service's routes, one JSON object a line, for the tests that are made from them. */
#include <stdio.h>

#include "server/site.h"

static json_t *list(const char *const *names, unsigned wanted)
{
    json_t *array = json_array();

    for (unsigned i = 0; names && names[i]; i++)
        if (wanted & 1U << i)
            json_array_append_new(array, json_string(names[i]));
    return array;
}

int main(void)
{
    const char *const *roles = NAMES("requester", "reviewer", "approver", "owner", "auditor",
                                     "admin", "operator", "person", "agent", "anyone");

    for (const struct route *const *table = service_site.tables; *table; table++)
        for (const struct route *route = *table; route->method; route++) {
            AUTO_JSON json_t *row =
                json_pack("{ss ss so sb so so}", "method", route->method, "pattern", route->pattern,
                          "roles", list(roles, route->roles), "session", route->roles & VIA_SESSION,
                          "fields", list(route->fields, ~0U), "query", list(route->query, ~0U));

            if (json_dumpf(row, stdout, 0) != 0 || putchar('\n') < 0)
                return 1;
        }
    return 0;
}
