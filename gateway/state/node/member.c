#include "state/node/member.h"

#include <stdio.h>

#include "common/base/clock.h"
#include "common/crypto/digest.h"

enum duty { DUTY_ALL, DUTY_API, DUTY_JOBS };

/* One service runs on a state folder, so the host and the folder tell nodes apart. */
static bool derive_name(const struct config *config, struct member *out, struct error *err)
{
    char host[NAME_MAX_BYTES + 1] = "";
    struct digest folder;

    if (gethostname(host, sizeof host) < 0)
        return fail_errno(err, "read the host's name");
    if (!digest_bytes(slice_text(config->state), &folder, err))
        return false;
    snprintf(out->name, sizeof out->name, "%s-%.8s", host, digest_hex(&folder).text);
    return true;
}

bool member_read(const struct config *config, struct member *out, struct error *err)
{
    struct node section = config_section(config, "node"), role = node_get(section, "role");
    const char *name = NULL;
    unsigned duty = DUTY_ALL;

    *out = (struct member){.lease_ms = 30 * SECOND_MS, .drain_ms = 20 * SECOND_MS};
    if (!node_mapping(section, NAMES("name", "role", "lease", "drain"), err) ||
        !node_name(node_get(section, "name"), &name, err) ||
        !node_choice(role, NAMES("all", "api", "jobs"), &duty, err) ||
        !node_quantity(node_get(section, "lease"), UNIT_MILLISECONDS, SECOND_MS, HOUR_MS,
                       &out->lease_ms, err) ||
        !node_quantity(node_get(section, "drain"), UNIT_MILLISECONDS, 0, DAY_MS, &out->drain_ms,
                       err))
        return false;
    if (duty != DUTY_ALL && !config_section(config, "database").value)
        return node_fail(role, err,
                         "with the embedded database this is the only node, so its role must be "
                         "all. See `lazaret migrate --help`");
    out->serves_api = duty != DUTY_JOBS;
    out->runs_jobs = duty != DUTY_API;
    if (!name)
        return derive_name(config, out, err);
    snprintf(out->name, sizeof out->name, "%s", name);
    return true;
}
