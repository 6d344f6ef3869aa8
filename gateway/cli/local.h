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

/* An input by its name in the policy. A list of them ends with a NULL name. */
struct local_input {
    const char *name;
    const char *path;
};

/* stage_begin, for files named by path. A missing, unknown or
 * unreadable input is ERROR_INVALID or ERROR_BAD_INPUT. */
MUST_USE bool local_stage(const struct inspector *inspector, const struct policy *policy,
                          const struct local_input *inputs, struct stagers *out, struct error *err);
