/* isolation.h: whether a container was as closed as the bundled executor's sandbox is.
 *
 * Whoever started the container chose its settings, and may have been the agent. */
#pragma once

#include "helpers/fetcher/engine.h"
#include "helpers/fetcher/settings.h"

/* `settings` is the backend's. `*problem` reads on from "the container", and is NULL if there is
 * none. It may borrow from `container`. */
MUST_USE bool isolation_judge(struct engine *engine, struct container *container,
                              const json_t *settings, const char **problem, struct error *err);
/* The same for whether the engine can see the outputs at all. gVisor keeps what is written to a
 * container's root to itself. */
MUST_USE bool isolation_judge_outputs(struct engine *engine, const struct container *container,
                                      const json_t *settings, const char **problem,
                                      struct error *err);
