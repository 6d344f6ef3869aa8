/* make.h: making an environment and publishing it.
 *
 * Packages are untrusted until the operator has approved them by hash, and even then they run only
 * in a sandbox that holds no input. An error may quote what pip or Python said there. */
#pragma once

#include "state/node/gateway.h"

struct build_order {
    const char *name;
    const char *requirements; /* a path */
    const char *wheels;       /* a folder, or NULL */
    const char *index_url;    /* or NULL. Only with this does the sandbox have a network */
};

/* The host's Python and standard library, with the wheels that the requirements pin. */
MUST_USE bool environment_build(const struct gateway *gateway, const struct build_order *order,
                                struct error *err);

/* A copy of a conda or virtual environment, with what it needs of the host. */
MUST_USE bool environment_import(const struct gateway *gateway, const char *name,
                                 const char *source, struct error *err);
