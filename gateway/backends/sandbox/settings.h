/* settings.h: the section `executor` of the configuration. */
#pragma once

#include "state/node/config.h"

/* The text borrows from the configuration and the arena. */
struct executor_settings {
    const char *bubblewrap, *gvisor, *python; /* where each program is */
    const char *const *unreachable;           /* ADDRESS:PORT; never NULL */
    struct arena arena;
};

#define AUTO_EXECUTOR_SETTINGS AUTO(executor_settings_free)
void executor_settings_free(struct executor_settings *settings);

/* `*out` must start zeroed, and needs freeing whatever the result. */
MUST_USE bool executor_settings_read(const struct config *config, struct executor_settings *out,
                                     struct error *err);
