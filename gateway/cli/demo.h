/* demo.h: the sample run of `lazaret demo`, through the same API as any other client. */
#pragma once

#include <stdio.h>

#include "common/base/json.h"

struct demo {
    const char *state, *url;
    json_t *tokens; /* by user */
    FILE *story;    /* where to tell what happens */
};

/* A right job must be released, a wrong one rejected and a third held, or this fails. */
MUST_USE bool demo_run_sample(const struct demo *demo, struct error *err);
