/* isolation.h: whether a container was as closed as the bundled executor's sandbox is.
 *
 * Whoever started the container chose its settings, and may have been the agent. The engine must
 * report its network, privilege and namespaces; a list that it leaves out counts as its default. */
#pragma once

#include "helpers/fetcher/engine.h"

/* `container` is the engine's description, and `settings` the backend's. `*problem` reads on from
 * "the container", and is NULL if there is none. */
MUST_USE bool isolation_judge(struct engine *engine, const json_t *container,
                              const json_t *settings, const char **problem, struct error *err);
