/* local.h: inspection with no server, for `check`, `inspect` and the policy tools. */
#pragma once

#include "cli/print.h"
#include "inspection/inspect.h"

#define OPTION_LIMIT                                                                               \
    {                                                                                              \
        "limit", "KEY=VALUE", "change a limit, such as snapshotFiles=5000", OPTION_REPEATS         \
    }

/* Starts the launcher, with the default limits and any --limit. `*out` must start zeroed, and
 * needs inspector_close whatever the result. */
MUST_USE bool local_open(const struct arguments *args, struct inspector *out, struct error *err);

/* Opens the file of each --input, with its settings. ERROR_BAD_INPUT if two are the same. */
MUST_USE bool local_exports(const struct arguments *args, const struct inspector *inspector,
                            const struct policy *policy, struct exports *out, struct error *err);
