/* settings.h: the settings with which a container counts as isolated, apart from its mounts.
 *
 * It is an allowlist: a setting that is not known here must be empty. The engine must report the
 * network, privilege and namespaces; anything else that it leaves out counts as its default. */
#pragma once

#include "common/base/json.h"

struct container {
    const json_t *docker; /* its description in Docker's API */
    const json_t *podman; /* that in Podman's own, which says more; or NULL */
    const char *runtime;
    bool has_old_cgroups; /* the host is on cgroup v1 */
    char problem[160];    /* room for one that names a setting */
};

/* Whether it is in the host's cgroup namespace. Only then does `has_old_cgroups` matter. */
bool settings_share_cgroups(const struct container *container);

/* `runtimes` is the backend's list, or NULL. The result reads on from "the container", and is NULL
 * if there is no problem. */
const char *settings_problem(struct container *container, const json_t *runtimes);
